using System.Numerics;
using System.Security.Cryptography;
using GpuRsa.Cli.Terminal;

namespace GpuRsa.Cli.Speed;

/// <summary>
/// The operations that <c>speed</c> times at one size. A batch goes round a few distinct items whose answers come from the platform
/// or BigInteger, so that every result can be checked. Of randomized results, the platform checks a sample.
/// </summary>
internal sealed class Trials(int bits) : IDisposable
{
    private const int Distinct = 7, MessageLength = 24;
    private static readonly HashAlgorithmName Hash = HashAlgorithmName.SHA256;
    private static readonly RSAEncryptionPadding Oaep = RSAEncryptionPadding.OaepSHA256;
    private static readonly RSASignaturePadding Pss = RSASignaturePadding.Pss, Pkcs1 = RSASignaturePadding.Pkcs1;

    private readonly Lazy<RsaPrivateKey> _key = new(() =>
    {
        using RsaEngine engine = RsaEngine.CreateMulticore(new() { AllowWeakKeys = true });
        return RsaPrivateKey.Generate(bits, engine, Interruption.Token);
    });

    private readonly byte[][] _messages = Each(_ => RandomNumberGenerator.GetBytes(MessageLength));
    private readonly List<RSA> _copies = [];

    private delegate void RawOperation(RsaEngine engine, byte[] source, byte[] destination, bool[] succeeded);

    public static string[] Names { get; } = ["private", "public", "decrypt", "encrypt", "sign", "sign-pkcs1", "verify", "modpow"];

    public static string PlatformName => OperatingSystem.IsLinux() && SafeEvpPKeyHandle.OpenSslVersion is var version
        ? $"OpenSSL {version >> 28}.{version >> 20 & 0xff}.{version >> 4 & 0xff}"
        : "the operating system's RSA";

    private RsaPrivateKey Key => _key.Value;

    private int Length => (bits + 7) / 8;

    public Trial Create(string name)
    {
        if (name == "modpow")
            return ModPow();
        RSA rsa = Copy();
        byte[][] ciphertexts = Each(i => rsa.Encrypt(_messages[i], Oaep)), pss = Each(i => rsa.SignData(_messages[i], Hash, Pss));
        byte[][] signatures = Each(i => rsa.SignData(_messages[i], Hash, Pkcs1));
        byte[][] blocks = Each(i => Bytes(BigInteger.ModPow(Number(signatures[i]), Key.PublicKey.Exponent, Key.PublicKey.Modulus)));

        // The platform has no raw operations, so PKCS #1 v1.5 signatures stand in for them.
        bool SignsAlike(RSA own, int i) => own.SignData(_messages[i], Hash, Pkcs1).AsSpan().SequenceEqual(signatures[i]);
        return name switch
        {
            "private" => new(count => Raw(count, blocks, signatures, (engine, from, to, ok) => engine.ApplyPrivate(Key, from, to, ok, Interruption.Token)), Platform(SignsAlike)),
            "public" => new(count => Raw(count, signatures, blocks, (engine, from, to, ok) => engine.ApplyPublic(Key.PublicKey, from, to, ok, Interruption.Token)),
                Platform((own, i) => own.VerifyData(_messages[i], signatures[i], Hash, Pkcs1))),
            "decrypt" => new(count => Padded(count, ciphertexts, (engine, items) => engine.Decrypt(Key, items, Oaep, Interruption.Token), Equal(_messages)),
                Platform((own, i) => own.Decrypt(ciphertexts[i], Oaep).AsSpan().SequenceEqual(_messages[i]))),
            "encrypt" => new(count => Padded(count, _messages, (engine, items) => engine.Encrypt(Key.PublicKey, items, Oaep, Interruption.Token),
                Sampled((result, i) => rsa.Decrypt(result, Oaep).AsSpan().SequenceEqual(_messages[i]))), Platform((own, i) => own.Encrypt(_messages[i], Oaep).Length == Length)),
            "sign" => new(count => Padded(count, _messages, (engine, items) => engine.SignData(Key, items, Hash, Pss, Interruption.Token),
                Sampled((result, i) => rsa.VerifyData(_messages[i], result, Hash, Pss))), Platform((own, i) => own.SignData(_messages[i], Hash, Pss).Length == Length)),
            "sign-pkcs1" => new(count => Padded(count, _messages, (engine, items) => engine.SignData(Key, items, Hash, Pkcs1, Interruption.Token), Equal(signatures)), Platform(SignsAlike)),
            _ => new(count => Verify(count, pss), Platform((own, i) => own.VerifyData(_messages[i], pss[i], Hash, Pss))),
        };
    }

    public void Dispose()
    {
        _copies.ForEach(rsa => rsa.Dispose());
        if (_key.IsValueCreated)
            Key.Dispose();
    }

    private static T[] Each<T>(Func<int, T> make) => [.. Enumerable.Range(0, Distinct).Select(make)];

    private static BigInteger Number(byte[] bytes) => new(bytes, isUnsigned: true, isBigEndian: true);

    private static byte[] Repeat(byte[][] items, int count)
    {
        byte[] all = new byte[count * items[0].Length];
        for (int i = 0; i < count; i++)
            items[i % Distinct].CopyTo(all, i * items[0].Length);
        return all;
    }

    /// <summary>Also clears the results, so that the next call has to write them again.</summary>
    private static bool Repeats(byte[] results, byte[][] items)
    {
        bool right = true;
        for (int i = 0, length = items[0].Length; i < results.Length / length; i++)
            right &= results.AsSpan(i * length, length).SequenceEqual(items[i % Distinct]);
        Array.Clear(results);
        return right;
    }

    private static Func<RsaBatch, int, bool> Equal(byte[][] expected) => (results, i) => results[i].SequenceEqual(expected[i % Distinct]);

    private static Func<RsaBatch, int, bool> Sampled(Func<byte[], int, bool> isRight) =>
        (results, i) => i % (results.Count / Distinct + 1) != 0 || isRight(results[i].ToArray(), i % Distinct);

    private static TrialBatch Raw(int count, byte[][] inputs, byte[][] expected, RawOperation apply)
    {
        byte[] source = Repeat(inputs, count), destination = new byte[source.Length];
        bool[] succeeded = new bool[count];
        return new(engine =>
        {
            apply(engine, source, destination, succeeded);
            return () => Repeats(destination, expected);
        });
    }

    private static TrialBatch Padded(int count, byte[][] inputs, Func<RsaEngine, RsaBatch, RsaBatch> apply, Func<RsaBatch, int, bool> isRight)
    {
        RsaBatch items = RsaBatch.From(Repeat(inputs, count), inputs[0].Length);
        return new(engine =>
        {
            RsaBatch results = apply(engine, items);
            return () =>
            {
                using (results)
                    return Enumerable.Range(0, count).All(i => results.Succeeded(i) && isRight(results, i));
            };
        }, items);
    }

    private TrialBatch Verify(int count, byte[][] signed)
    {
        RsaBatch messages = RsaBatch.From(Repeat(_messages, count), MessageLength), signatures = RsaBatch.From(Repeat(signed, count), Length);
        return new(engine =>
        {
            bool[] valid = engine.VerifyData(Key.PublicKey, messages, signatures, Hash, Pss, Interruption.Token);
            return () => !valid.Contains(false);
        }, messages, signatures);
    }

    /// <summary>Each item has its own modulus, and its own exponent as long as that.</summary>
    private Trial ModPow()
    {
        BigInteger top = BigInteger.One << (bits - 1);
        BigInteger[] Draw() => Each(_ => Number(RandomNumberGenerator.GetBytes(Length)) % top | top | 1);
        BigInteger[] bases = Draw(), exponents = Draw(), moduli = Draw(), powers = new BigInteger[Distinct];
        Parallel.For(0, Distinct, i => powers[i] = BigInteger.ModPow(bases[i], exponents[i], moduli[i]));
        return new(count =>
        {
            byte[][] inputs = [.. new[] { bases, exponents, moduli }.Select(numbers => Repeat(Array.ConvertAll(numbers, Bytes), count))];
            byte[] results = new byte[count * Length];
            return new(engine =>
            {
                engine.ModPow(inputs[0], inputs[1], inputs[2], results, Length, Length, Interruption.Token);
                return () => Repeats(results, Array.ConvertAll(powers, Bytes));
            });
        }, () => i => BigInteger.ModPow(bases[i % Distinct], exponents[i % Distinct], moduli[i % Distinct]) == powers[i % Distinct]);
    }

    private byte[] Bytes(BigInteger number) => [.. new byte[Length - number.GetByteCount(isUnsigned: true)], .. number.ToByteArray(isUnsigned: true, isBigEndian: true)];

    /// <summary>Each thread has a copy of the key to itself, which is the platform at its best.</summary>
    private Func<Func<int, bool>> Platform(Func<RSA, int, bool> work) => () =>
    {
        RSA own = Copy();
        return i => work(own, i % Distinct);
    };

    private RSA Copy()
    {
        _copies.Add(Key.ToRSA());
        return _copies[^1];
    }
}
