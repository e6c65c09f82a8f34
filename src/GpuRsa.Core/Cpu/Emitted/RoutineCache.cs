using GpuRsa.Cpu.Lanes;

namespace GpuRsa.Cpu.Emitted;

/// <summary>Emits one form's routines for each size when it is first needed, and keeps them.</summary>
/// <param name="variants">1 if the same code serves any count of lanes, or 2 if one lane has code of its own.</param>
/// <param name="emit">Makes the routines for one of <see cref="EmittedSizes"/>, and a variant from 1 up.</param>
internal sealed class RoutineCache<TRoutines>(int variants, Func<int, int, TRoutines> emit) : IEmittedCode
    where TRoutines : class
{
    private const int Sizes = EmittedSizes.Largest / EmittedSizes.Smallest;

    private readonly TRoutines?[] _routines = new TRoutines?[variants * Sizes];
    private readonly Lock _lock = new();
    private volatile bool _wasRefused;

    /// <summary>A process that locks itself down may begin to refuse at any time. We then ask no more.</summary>
    public bool WasRefused => _wasRefused;

    public bool TryEmit(int modulusBits, int mostLanes) => TryGet(modulusBits, mostLanes) is not null;

    public TRoutines Get(int modulusBits, int mostLanes) =>
        TryGet(modulusBits, mostLanes) ?? throw new InvalidOperationException("This size was not emitted.");

    private TRoutines? TryGet(int modulusBits, int mostLanes)
    {
        int bits = EmittedSizes.RoundUp(modulusBits);
        int variant = Math.Min(mostLanes, variants);
        int size = bits / EmittedSizes.Smallest;
        ref TRoutines? routines = ref _routines[(size - 1) * variants + variant - 1];
        if (Volatile.Read(ref routines) is { } known)
            return known;
        lock (_lock)
        {
            try
            {
                if (routines is null && !_wasRefused)
                    Volatile.Write(ref routines, emit(bits, variant));
            }
            catch (UnauthorizedAccessException)
            {
                _wasRefused = true;
            }
            return routines;
        }
    }
}
