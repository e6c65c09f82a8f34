namespace GpuRsa.Cpu.Lanes;

/// <summary>Makes a multiplier for moduli of up to so many bits, in at most so many lanes.</summary>
internal delegate Multiplier MultiplierFactory(int modulusBits, int mostLanes, Arena arena);

/// <summary>A way to multiply that suits some processors.</summary>
/// <param name="Name">For people to read.</param>
/// <param name="Width">The lanes that it works on at once. Fewer take as long.</param>
/// <param name="Create">Makes its multiplier. Emitted code needs <see cref="TryPrepare"/> first.</param>
internal sealed record LaneKind(string Name, int Width, MultiplierFactory Create)
{
    /// <summary>Another kind, which is quicker when at most half the lanes have work.</summary>
    public LaneKind? ForFew { get; init; }

    /// <summary>The machine code that it needs, or null if it is all C#.</summary>
    public IEmittedCode? Code { get; init; }

    /// <summary>Whether the system has refused it, or its kind for a few, executable pages.</summary>
    public bool WasRefused => Code is { WasRefused: true } || ForFew is { WasRefused: true };

    /// <summary>Readies it for a size of modulus and a count of lanes. It fails only if pages are refused.</summary>
    public bool TryPrepare(int modulusBits, int mostLanes) => Code is null || Code.TryEmit(modulusBits, mostLanes);

    public override string ToString() => ForFew is null ? Name : $"{Name} (for a few items, {ForFew.Name})";
}

/// <summary>Machine code that is written for each size when that is first used.</summary>
internal interface IEmittedCode
{
    /// <summary>Whether <see cref="TryEmit"/> has failed. Sizes that were emitted before still run.</summary>
    bool WasRefused { get; }

    bool TryEmit(int modulusBits, int mostLanes);
}
