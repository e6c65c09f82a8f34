namespace GpuRsa.Backends;

/// <summary>
/// The lengths in a batch of general exponentiations, which are all that it may leak. An input row is a base,
/// an odd modulus and an exponent; a result row is as long as the modulus. A base may exceed its modulus.
/// </summary>
/// <param name="ModulusLength">Bytes in a base, a modulus and a result, at most 2048.</param>
/// <param name="MinModulusBits">No modulus is shorter than this, nor is this below 1.</param>
/// <param name="MaxModulusBits">No modulus or base is longer than this, nor is this above 8 × the length.</param>
/// <param name="ExponentBits">No exponent is longer than this, which is 1 to 16384.</param>
internal readonly record struct PowerShape(int ModulusLength, int MinModulusBits, int MaxModulusBits, int ExponentBits)
{
    public int ExponentLength => (ExponentBits + 7) / 8;

    public int InputLength => 2 * ModulusLength + ExponentLength;
}
