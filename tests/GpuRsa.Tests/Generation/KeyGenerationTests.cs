using System.Numerics;
using System.Security.Cryptography;
using GpuRsa.Backends;
using GpuRsa.Generation;
using GpuRsa.Keys;
using GpuRsa.Tests.Keys;

namespace GpuRsa.Tests.Generation;

public sealed class KeyGenerationTests : IDisposable
{
    private readonly RsaEngine _engine = RsaEngine.CreateMulticore(new() { AllowWeakKeys = true, Threads = 2 });

    [Theory, InlineData(512), InlineData(513), InlineData(768), InlineData(1030)]
    [InlineData(2047), InlineData(2048), InlineData(3072)]
    public void AKeyMeetsTheStandardsConditionsAndWorksOnThePlatform(int bits)
    {
        using RsaPrivateKey key = RsaPrivateKey.Generate(bits, _engine);
        RSAParameters numbers = key.ToParameters();
        BigInteger p = TestKeys.Number(numbers.P), q = TestKeys.Number(numbers.Q), d = TestKeys.Number(numbers.D);
        Assert.Equal((bits, 65537), (key.PublicKey.KeySize, key.PublicKey.Exponent));
        Assert.Equal(((bits + 1) / 2, bits / 2), (p.GetBitLength(), q.GetBitLength()));
        Assert.All([p, q], prime => Assert.True(IsPrime(prime)));
        Assert.All([p, q], prime => Assert.Equal(2 * prime.GetBitLength(), (prime * prime).GetBitLength()));
        Assert.True(p - q > BigInteger.One << (bits / 2 - 100));
        BigInteger leastCommonMultiple = (p - 1) * (q - 1) / BigInteger.GreatestCommonDivisor(p - 1, q - 1);
        Assert.InRange(d, BigInteger.One << (bits / 2), leastCommonMultiple);

        using RSA platform = RSA.Create(numbers);
        byte[] ciphertext = platform.Encrypt([1, 2, 3], RSAEncryptionPadding.OaepSHA1);
        Assert.Equal([1, 2, 3], platform.Decrypt(ciphertext, RSAEncryptionPadding.OaepSHA1));
    }

    [Fact]
    public void NoTwoOfManyKeysHavePrimesFromOneSieve()
    {
        RsaPrivateKey[] keys = RsaPrivateKey.GenerateMany(512, 40, _engine);
        BigInteger[] primes = [.. keys
            .Select(key => key.ToParameters())
            .SelectMany(key => (BigInteger[])[TestKeys.Number(key.P), TestKeys.Number(key.Q)])];
        Assert.Equal(80, primes.Select(prime => prime >> 128).Distinct().Count());
        Assert.All(primes, prime => Assert.True(IsPrime(prime)));
        Assert.Empty(RsaPrivateKey.GenerateMany(512, 0, _engine));
    }

    [Fact]
    public void MisuseIsRefused()
    {
        Exception weak = Assert.Throws<CryptographicException>(() => RsaPrivateKey.Generate(2040));
        Assert.Contains("AllowWeakKeys", weak.Message);
        Assert.Throws<ArgumentOutOfRangeException>(() => RsaPrivateKey.Generate(511, _engine));
        Assert.Throws<ArgumentOutOfRangeException>(() => RsaPrivateKey.Generate(16385, _engine));
        Assert.Throws<ArgumentOutOfRangeException>(() => RsaPrivateKey.GenerateMany(512, -1, _engine));
        Assert.ThrowsAny<OperationCanceledException>(() => RsaPrivateKey.Generate(2048, null, new(canceled: true)));
        _engine.Dispose();
        Assert.Throws<ObjectDisposedException>(() => RsaPrivateKey.Generate(512, _engine));
    }

    [Fact]
    public void PrimesThatAreTooCloseMakeNoKey()
    {
        BigInteger p = TestKeys.Number(TestKeys.Parameters(512).P), q = p + 2;
        while (!IsPrime(q))
            q += 2;
        Assert.Null(KeyGenerator.FromPrimesVarTime(p, q));
    }

    [Fact]
    public void PrimesThatGiveASmallPrivateExponentMakeNoKey()
    {
        // As p − 1 and q − 1 share nearly all of their factors, d is taken modulo a number that is only twice p.
        BigInteger shared = (new BigInteger(5) << 251) + 17132;
        (BigInteger p, BigInteger q) = (6 * shared + 1, 4 * shared + 1);
        Assert.True(IsPrime(p) && IsPrime(q));
        Assert.Null(KeyGenerator.FromPrimesVarTime(p, q));
    }

    [Theory, InlineData(1, "pairwise test"), InlineData(2, "No prime")]
    public void ABackEndThatLiesAboutPrimesMakesNoKey(byte everyPower, string cause)
    {
        // So many keys that not all of the first candidates can be prime by chance.
        using RsaEngine engine = new(new LyingBackend(everyPower), new() { AllowWeakKeys = true });
        Exception error = Assert.ThrowsAny<CryptographicException>(() => RsaPrivateKey.GenerateMany(512, 12, engine));
        Assert.Contains(cause, error.Message);
    }

    public void Dispose() => _engine.Dispose();

    private static bool IsPrime(BigInteger number) =>
        new Org.BouncyCastle.Math.BigInteger(1, number.ToByteArray(isBigEndian: true)).IsProbablePrime(4);

    private sealed class LyingBackend(byte everyPower) : RsaBackend
    {
        public override string Description => "a liar";
        public override int Threads => 1;

        public override void Run(Work work, IRowJob job, CancellationToken cancellation)
        {
            for (int row = 0; row < job.Count; row++)
                job.Drain(row, TestKeys.Bytes(everyPower, work.ResultLength), [true]);
        }

        public override void Dispose() { }
    }
}
