using System.Numerics;
using System.Security.Cryptography;
using static GpuRsa.Tests.Keys.KeyFixtures;

namespace GpuRsa.Tests.Keys;

public sealed class KeyValidationTests
{
    private static readonly BigInteger LongExponent = (BigInteger.One << 255) + 95;

    [Theory]
    [InlineData(0), InlineData(1), InlineData(2), InlineData(3), InlineData(4), InlineData(5), InlineData(6)]
    [InlineData(7)]
    public void EveryNumberIsChecked(int index)
    {
        using RsaPrivateKey good = TestKeys.Create(1024);
        RSAParameters key = good.ToParameters();
        ((byte[][])[key.Modulus, key.Exponent, key.D, key.P, key.Q, key.DP, key.DQ, key.InverseQ])[index][^1] ^= 4;
        Assert.Equal(RsaKeyProblem.Invalid, Refused(key));
    }

    [Theory]
    [InlineData(256, 256, 3), InlineData(256, 256, 0), InlineData(1024, 1023, 65537), InlineData(960, 1088, 65537)]
    [InlineData(1280, 256, 0), InlineData(2048, 2048, 0), InlineData(4096, 4096, 65537)]
    public void PrimesAreRecoveredFromTheExponents(int pBits, int qBits, int e)
    {
        RSAParameters whole = TestKeys.Parameters(pBits, qBits, e == 0 ? LongExponent : e);
        RSAParameters exponentsOnly = new() { Modulus = whole.Modulus, Exponent = whole.Exponent, D = whole.D };
        using RsaPrivateKey key = RsaPrivateKey.FromParameters(exponentsOnly);
        BigInteger p = TestKeys.Number(whole.P), q = TestKeys.Number(whole.Q);
        (BigInteger larger, BigInteger smaller) = (BigInteger.Max(p, q), BigInteger.Min(p, q));
        AssertSame(TestKeys.FromPrimes(larger, smaller, key.PublicKey.Exponent), key.ToParameters());
    }

    [Fact]
    public void WrongPrivateExponentAloneIsRefused()
    {
        RSAParameters whole = TestKeys.Parameters(1024);
        RSAParameters wrong = new() { Modulus = whole.Modulus, Exponent = whole.Exponent, D = whole.DP };
        Assert.Equal(RsaKeyProblem.Invalid, Refused(wrong));
    }

    [Theory, InlineData(true), InlineData(false)]
    public void PrivateExponentMustSuitBothPrimes(bool suitsP)
    {
        RSAParameters key = TestKeys.Parameters(1024);
        BigInteger order = TestKeys.Number(suitsP ? key.P : key.Q) - 1;
        byte[] d = TestKeys.Bytes(TestKeys.Number(key.D) + order, 128);
        Assert.Equal(RsaKeyProblem.Invalid, Refused(key with { D = d, DP = null, DQ = null }));
    }

    [Fact]
    public void CoefficientMustBeBelowItsPrime()
    {
        RSAParameters key = TestKeys.Parameters(1024);
        byte[] unreduced = TestKeys.Bytes(TestKeys.Number(key.InverseQ) + TestKeys.Number(key.P), 65);
        Assert.Equal(RsaKeyProblem.Invalid, Refused(key with { InverseQ = unreduced }));
    }

    [Fact]
    public void SquareModulusIsRefused()
    {
        RSAParameters key = TestKeys.Parameters(1024);
        byte[] square = TestKeys.Bytes(BigInteger.Pow(TestKeys.Number(key.P), 2), 128);
        Assert.Equal(RsaKeyProblem.Invalid, Refused(key with { Modulus = square, Q = key.P, D = key.DP, DQ = key.DP }));
    }

    [Fact]
    public void PrivateExponentIsKeptAsGiven()
    {
        RSAParameters key = TestKeys.Parameters(1024);
        BigInteger p = TestKeys.Number(key.P) - 1, q = TestKeys.Number(key.Q) - 1;
        key.D = TestKeys.Bytes(TestKeys.Number(key.D) + p * q / BigInteger.GreatestCommonDivisor(p, q), 128);
        using RsaPrivateKey loaded = RsaPrivateKey.FromParameters(key);
        AssertSame(key, loaded.ToParameters());
    }

    [Theory]
    [InlineData(511, 17, false), InlineData(512, 2, true), InlineData(16384, 256, true), InlineData(16385, 17, false)]
    [InlineData(2048, 257, false)]
    public void SizesHaveLimits(int modulusBits, int exponentBits, bool taken)
    {
        static byte[] Odd(int bits) => ((BigInteger.One << (bits - 1)) + 1).ToByteArray(isBigEndian: true);
        RSAParameters key = new() { Modulus = Odd(modulusBits), Exponent = Odd(exponentBits) };
        if (taken)
            Assert.Equal(modulusBits, RsaPublicKey.FromParameters(key).KeySize);
        else
            Assert.Equal(RsaKeyProblem.PastLimit, Refused(key));
    }

    /// <summary>A public key has no other number to give these away. Under e = 1, encryption hides nothing.</summary>
    [Theory]
    [InlineData(0, 0), InlineData(0, 1), InlineData(0, 2), InlineData(0, 4), InlineData(0, 65536), InlineData(1, 65537)]
    public void PublicNumbersMustBeOddAndTheExponentAboveOne(int addedToModulus, int e)
    {
        byte[] modulus = TestKeys.Bytes(TestKeys.Modulus(1024) + addedToModulus, 128);
        RSAParameters key = new() { Modulus = modulus, Exponent = TestKeys.Bytes(e, 3) };
        Assert.Equal(RsaKeyProblem.Invalid, ProblemOf(() => RsaPublicKey.FromParameters(key)));
    }

    [Theory, InlineData(2040, true), InlineData(2041, false), InlineData(2048, false)]
    public void AModulusUnder256BytesIsWeak(int bits, bool isWeak)
    {
        byte[] modulus = TestKeys.Bytes((BigInteger.One << bits) - 1, 256);
        Assert.Equal(isWeak, RsaPublicKey.FromParameters(new() { Modulus = modulus, Exponent = [3] }).IsWeak);
    }

    [Fact]
    public void PrivateExponentMustBeBelowTheModulus()
    {
        RSAParameters key = TestKeys.Parameters(1024);
        BigInteger period = (TestKeys.Number(key.P) - 1) * (TestKeys.Number(key.Q) - 1);
        byte[] unreduced = TestKeys.Bytes(TestKeys.Number(key.D) + period, 129);
        Assert.Equal(RsaKeyProblem.Invalid, Refused(key with { D = unreduced }));
    }

    [Fact]
    public void KeysThatDifferOnlyInTheirExponentsAreTwoKeys()
    {
        RSAParameters key = new() { Modulus = TestKeys.Parameters(1024).Modulus };
        string Pem(byte e) => RsaPublicKey.FromParameters(key with { Exponent = [e] }).ExportText() + "\n";
        Assert.Equal(3, RsaPublicKey.Load(Pem(3) + Pem(3)).Exponent);
        Assert.Throws<RsaKeyException>(() => RsaPublicKey.Load(Pem(3) + Pem(5)));
    }

    [Fact]
    public void PublicHalfOfADamagedPrivateKeyIsRefused()
    {
        byte[] der = Bytes("written/private.pkcs1-der");
        der[100] ^= 1; // In the modulus.
        Assert.Equal(RsaKeyProblem.Invalid, ProblemOf(() => RsaPublicKey.Load(der)));
    }

    private static RsaKeyProblem Refused(RSAParameters key) => ProblemOf(() => RsaPrivateKey.FromParameters(key));
}
