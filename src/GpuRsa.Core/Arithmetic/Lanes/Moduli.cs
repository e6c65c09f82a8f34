namespace GpuRsa.Arithmetic.Lanes;

/// <summary>Eight odd moduli, and R² modulo each, once <see cref="Montgomery.Prepare"/> has seen them. Both are balanced.</summary>
internal readonly record struct Moduli(Digits Values, Digits RSquared);
