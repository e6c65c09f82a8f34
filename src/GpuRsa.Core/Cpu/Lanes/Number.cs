namespace GpuRsa.Cpu.Lanes;

/// <summary>
/// A number in each lane, in whatever layout suits the <see cref="Multiplier"/> that made room for it. Only that
/// multiplier knows its size and can read it, so everyone else merely points to one.
/// </summary>
internal struct Number;
