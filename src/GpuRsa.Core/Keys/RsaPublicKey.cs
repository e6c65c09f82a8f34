using System.Numerics;
using System.Security.Cryptography;

namespace GpuRsa;

/// <summary>An RSA public key: immutable, and safe to share between threads.</summary>
public sealed class RsaPublicKey
{
    private readonly byte[] _modulus, _exponent;

    private RsaPublicKey(BigInteger modulus, BigInteger exponent)
    {
        (Modulus, Exponent, KeySize) = (modulus, exponent, (int)modulus.GetBitLength());
        _modulus = modulus.ToByteArray(isUnsigned: true, isBigEndian: true);
        _exponent = exponent.ToByteArray(isUnsigned: true, isBigEndian: true);
    }

    /// <summary>The modulus, n.</summary>
    public BigInteger Modulus { get; }

    /// <summary>The public exponent, e.</summary>
    public BigInteger Exponent { get; }

    /// <summary>The length of the modulus in bits.</summary>
    public int KeySize { get; }

    /// <summary>The length in bytes of the modulus, and so of a ciphertext, a signature or a raw block.</summary>
    public int BlockSize => _modulus.Length;

    internal bool IsWeak => BlockSize < 256;

    /// <summary>Big-endian, with no leading zero; so is <see cref="ExponentBytes"/>.</summary>
    internal ReadOnlySpan<byte> ModulusBytes => _modulus;

    internal ReadOnlySpan<byte> ExponentBytes => _exponent;

    /// <summary>Takes the modulus and exponent of the framework's key structure.</summary>
    public static RsaPublicKey FromParameters(RSAParameters parameters) =>
        new(new(parameters.Modulus, isUnsigned: true, isBigEndian: true), new(parameters.Exponent, isUnsigned: true, isBigEndian: true));
}
