using System.Numerics;
using System.Security.Cryptography;

namespace GpuRsa.Cli.Speed;

/// <summary>
/// Many different keys to measure with. Each p of a few new keys is paired with each q, so 100,000 moduli take the
/// primes of 317 keys. Keys that share a prime give each other away, so these are good for nothing else.
/// </summary>
internal static class Tenants
{
    public static RsaPrivateKey[] Create(int bits, int count, CancellationToken cancellation)
    {
        using RsaEngine engine = RsaEngine.CreateMulticore(new() { AllowWeakKeys = true });
        int side = (int)Math.Ceiling(Math.Sqrt(count));
        RsaPrivateKey[] parents = RsaPrivateKey.GenerateMany(bits, side, engine, cancellation);
        RSAParameters[] primes = Array.ConvertAll(parents, parent => parent.ToParameters());
        Array.ForEach(parents, parent => parent.Dispose());

        var keys = new RsaPrivateKey[count];
        ParallelOptions options = new() { CancellationToken = cancellation };
        Parallel.For(0, count, options, i => keys[i] = Pair(primes[i / side], primes[i % side]));
        return keys;
    }

    private static RsaPrivateKey Pair(RSAParameters withP, RSAParameters withQ)
    {
        BigInteger p = BigEndian.Number(withP.P);
        BigInteger q = BigEndian.Number(withQ.Q);
        BigInteger e = BigEndian.Number(withP.Exponent);

        // The private exponent d must make e·d = 1 + k·φ for some k. Modulo e that reads 0 = 1 + k·φ, so k is −1/φ.
        // As e is prime, Fermat's theorem gives 1/φ as φ to the power e − 2.
        BigInteger phi = (p - 1) * (q - 1);
        BigInteger k = e - BigInteger.ModPow(phi, e - 2, e);
        BigInteger d = (1 + k * phi) / e;
        return RsaPrivateKey.FromParameters(new()
        {
            Modulus = BigEndian.Bytes(p * q),
            Exponent = withP.Exponent,
            D = BigEndian.Bytes(d),
            P = withP.P,
            Q = withQ.Q,
        });
    }
}
