using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

namespace GpuRsa.Cpu.Emitted.Machine;

/// <summary>
/// Makes a listing ready to run. The library makes machine code of it; the tests can interpret it instead.
/// </summary>
/// <exception cref="UnauthorizedAccessException">The system refuses executable pages.</exception>
internal delegate Routine Loader(Listing listing);

/// <summary>A listing that is ready to run. It has no state, so threads share it.</summary>
internal abstract unsafe class Routine(int scratchVectors)
{
    public int ScratchVectors => scratchVectors;

    /// <summary>
    /// Each pointer that the listing uses must be aligned to what it reads there: as a rule, to 64 bytes.
    /// </summary>
    public abstract void Run(void* result, void* first, void* second, void* scratch);
}

/// <summary>A routine as machine code, which the processor must be able to run.</summary>
internal sealed unsafe class NativeRoutine(Code code) : Routine(code.ScratchVectors)
{
    // A routine never blocks, and has no loop, so the garbage collector can wait for it.
    private readonly delegate* unmanaged[SuppressGCTransition]<void*, void*, void*, void*, void> _entry =
        (delegate* unmanaged[SuppressGCTransition]<void*, void*, void*, void*, void>)
        ExecutableMemory.Create(Encoder.Encode(code.Instructions, Convention.Current));

    public static Routine Load(Listing listing) => new NativeRoutine(Allocator.Allocate(listing, Convention.Current));

    [MethodImpl(AggressiveOptimization)]
    public override void Run(void* result, void* first, void* second, void* scratch) =>
        _entry(result, first, (byte*)second + Encoder.BiasOfSecond, scratch);
}
