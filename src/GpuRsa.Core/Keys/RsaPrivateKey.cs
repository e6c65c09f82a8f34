using System.Numerics;
using System.Security.Cryptography;
using GpuRsa.Keys;

namespace GpuRsa;

/// <summary>An RSA private key: immutable, and safe to share between threads. Disposing of it wipes it.</summary>
public sealed class RsaPrivateKey : IDisposable
{
    private RsaPrivateKey(PrivateNumbers numbers) => Numbers = numbers;

    /// <summary>The public half, which outlives disposal.</summary>
    public RsaPublicKey PublicKey => Numbers.PublicKey;

    internal PrivateNumbers Numbers { get; }

    /// <summary>Copies the framework's key structure.</summary>
    public static RsaPrivateKey FromParameters(RSAParameters parameters)
    {
        static int Bits(byte[]? prime) => (int)new BigInteger(prime, isUnsigned: true, isBigEndian: true).GetBitLength();
        return new(new(RsaPublicKey.FromParameters(parameters), parameters, Math.Max(Bits(parameters.P), Bits(parameters.Q))));
    }

    /// <summary>Wipes the key and every engine's tables for it, as soon as the calls that use it have ended.</summary>
    public void Dispose() => Numbers.Lifetime.End();
}
