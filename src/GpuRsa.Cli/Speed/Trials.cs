using System.Numerics;
using System.Security.Cryptography;
using GpuRsa.Cli.Terminal;
using static GpuRsa.Cli.Speed.Samples;

namespace GpuRsa.Cli.Speed;

/// <summary>
/// The operations that <c>speed</c> times at one size, under one key or with a key for each item. Every result is
/// compared with a known answer. Of randomized results, the platform checks a few.
/// </summary>
internal sealed class Trials(int bits, int keyCount) : IDisposable
{
    /// <summary>Importing more would take long, and fewer keys only help the platform's caches.</summary>
    private const int MostKeysForEachPlatformThread = 32;

    /// <summary>
    /// Enough that a caller's first and last requests, which meet an emptier queue, count for little.
    /// </summary>
    private const int RequestsForEachCaller = 16;

    private static readonly RSASignaturePadding Pss = RSASignaturePadding.Pss, Pkcs1 = RSASignaturePadding.Pkcs1;

    private readonly Lazy<Samples> _samples = new(() => new(bits, keyCount, Interruption.Token));
    private readonly List<RSA> _imported = [];

    private delegate void RawCall(RsaEngine engine, byte[] source, byte[] destination, bool[] succeeded);

    private delegate RsaBatch PaddedCall(
        RsaEngine engine, RsaPrivateKey[] keys, RsaPublicKey[] publicKeys, RsaBatch items);

    private delegate bool PlatformCheck(RSA rsa, int sample, byte[] result);

    /// <summary>Those that have no form with a key for each item.</summary>
    public static string[] OneKeyNames { get; } = ["private", "public", "modpow"];

    public static string[] DefaultNames { get; } =
        ["private", "public", "decrypt", "encrypt", "sign", "sign-pkcs1", "verify", "modpow"];

    public static string[] Names { get; } = [.. DefaultNames, "sign-async"];

    private static CancellationToken Token => Interruption.Token;

    private Samples Samples => _samples.Value;

    private byte[][] Messages => Samples.Messages;

    private RsaPrivateKey FirstKey => Samples.KeyOf(0);

    /// <summary>
    /// What PKCS #1 v1.5 signs. The platform has no raw operations, so such signatures stand in for them.
    /// </summary>
    private byte[][] Blocks => Array.ConvertAll(Samples.Pkcs1Signatures, signature =>
    {
        RsaPublicKey key = FirstKey.PublicKey;
        BigInteger block = BigInteger.ModPow(BigEndian.Number(signature), key.Exponent, key.Modulus);
        return BigEndian.Bytes(block, key.BlockSize);
    });

    public Trial Create(string name) => name switch
    {
        "private" => new(
            Raw(Blocks, Samples.Pkcs1Signatures,
                (engine, from, to, ok) => engine.ApplyPrivate(FirstKey, from, to, ok, Token)),
            Platform(SignsAlike)),
        "public" => new(
            Raw(Samples.Pkcs1Signatures, Blocks,
                (engine, from, to, ok) => engine.ApplyPublic(FirstKey.PublicKey, from, to, ok, Token)),
            Platform((rsa, i) => rsa.VerifyData(Messages[i], Samples.Pkcs1Signatures[i], Hash, Pkcs1))),
        "decrypt" => new(
            Padded(Samples.Ciphertexts, Decrypt, expected: Messages),
            Platform((rsa, i) => Opens(rsa, i, Samples.Ciphertexts[i]))),
        "encrypt" => new(
            Padded(Messages, Encrypt, isRight: Opens),
            Platform((rsa, i) => rsa.Encrypt(Messages[i], Oaep).Length > 0)),
        "sign" => new(
            Padded(Messages, Sign(Pss), isRight: Verifies),
            Platform((rsa, i) => rsa.SignData(Messages[i], Hash, Pss).Length > 0)),
        "sign-pkcs1" => new(Padded(Messages, Sign(Pkcs1), expected: Samples.Pkcs1Signatures), Platform(SignsAlike)),
        "sign-async" => new(Callers(Samples.Pkcs1Signatures), Platform(SignsAlike), RequestsForEachCaller),
        "verify" => new(
            Verify(Samples.PssSignatures),
            Platform((rsa, i) => Verifies(rsa, i, Samples.PssSignatures[i]))),
        _ => PowerTrial.Create(bits),
    };

    public void Dispose()
    {
        _imported.ForEach(rsa => rsa.Dispose());
        if (_samples.IsValueCreated)
            Samples.Dispose();
    }

    private static RsaBatch Batch(byte[][] items, int[] chosen) => RsaBatch.From(Join(items, chosen), items[0].Length);

    /// <summary>A few items, evenly spaced.</summary>
    private static int[] Spread(int count) =>
        [.. Enumerable.Range(0, Fewest).Select(i => (int)((long)i * count / Fewest)).Distinct()];

    private bool SignsAlike(RSA rsa, int sample) =>
        rsa.SignData(Messages[sample], Hash, Pkcs1).AsSpan().SequenceEqual(Samples.Pkcs1Signatures[sample]);

    private bool Opens(RSA rsa, int sample, byte[] ciphertext) =>
        rsa.Decrypt(ciphertext, Oaep).AsSpan().SequenceEqual(Messages[sample]);

    private bool Verifies(RSA rsa, int sample, byte[] signature) =>
        rsa.VerifyData(Messages[sample], signature, Hash, Pss);

    private RsaBatch Decrypt(RsaEngine engine, RsaPrivateKey[] keys, RsaPublicKey[] _, RsaBatch items) =>
        keyCount == 1 ? engine.Decrypt(keys[0], items, Oaep, Token) : engine.Decrypt(keys, items, Oaep, Token);

    private RsaBatch Encrypt(RsaEngine engine, RsaPrivateKey[] _, RsaPublicKey[] keys, RsaBatch items) =>
        keyCount == 1 ? engine.Encrypt(keys[0], items, Oaep, Token) : engine.Encrypt(keys, items, Oaep, Token);

    private PaddedCall Sign(RSASignaturePadding padding) => (engine, keys, _, items) => keyCount == 1
        ? engine.SignData(keys[0], items, Hash, padding, Token)
        : engine.SignData(keys, items, Hash, padding, Token);

    private Func<int, TrialBatch> Raw(byte[][] inputs, byte[][] answers, RawCall call) => count =>
    {
        int[] chosen = Samples.Draw(count);
        byte[] source = Join(inputs, chosen), expected = Join(answers, chosen), destination = new byte[source.Length];
        bool[] succeeded = new bool[count];
        return new(engine =>
        {
            call(engine, source, destination, succeeded);
            return () => TrialBatch.MatchAndClear(destination, expected);
        });
    };

    /// <summary>
    /// Every result is compared with <paramref name="expected"/>. Randomized results have no such answer, so the
    /// platform judges a few of them, spread over the batch, by <paramref name="isRight"/>.
    /// </summary>
    private Func<int, TrialBatch> Padded(
        byte[][] inputs, PaddedCall call, byte[][]? expected = null, PlatformCheck? isRight = null) => count =>
    {
        int[] chosen = Samples.Draw(count);
        RsaPrivateKey[] keys = Array.ConvertAll(chosen, Samples.KeyOf);
        RsaPublicKey[] publicKeys = PublicHalves(keys);
        RsaBatch items = Batch(inputs, chosen);
        int[] judged = isRight is null ? [] : Spread(count);
        RSA[] judges = Array.ConvertAll(judged, item => Import(chosen[item]));

        bool AreRight(RsaBatch results)
        {
            bool IsExpected(int item) => expected is null || results[item].SequenceEqual(expected[chosen[item]]);
            bool Passes(int item, RSA judge) => isRight!(judge, chosen[item], results[item].ToArray());

            return Enumerable.Range(0, count).All(item => results.Succeeded(item) && IsExpected(item))
                && judged.Zip(judges, Passes).All(passed => passed);
        }

        return new(engine =>
        {
            RsaBatch results = call(engine, keys, publicKeys, items);
            return () =>
            {
                using (results)
                    return AreRight(results);
            };
        }, items);
    };

    private Func<int, TrialBatch> Verify(byte[][] signed) => count =>
    {
        int[] chosen = Samples.Draw(count);
        RsaPublicKey[] keys = Array.ConvertAll(chosen, sample => Samples.KeyOf(sample).PublicKey);
        RsaBatch messages = Batch(Messages, chosen), signatures = Batch(signed, chosen);
        return new(engine =>
        {
            bool[] valid = keyCount == 1
                ? engine.VerifyData(keys[0], messages, signatures, Hash, Pss, Token)
                : engine.VerifyData(keys, messages, signatures, Hash, Pss, Token);
            return () => !valid.Contains(false);
        }, messages, signatures);
    };

    /// <summary>The batch is so many callers, each of which awaits one signature after another.</summary>
    private Func<int, TrialBatch> Callers(byte[][] expected) => count =>
    {
        int[][] requests = [.. Samples.Draw(count * RequestsForEachCaller).Chunk(RequestsForEachCaller)];

        async Task<bool> Call(RsaEngine engine, int[] samples)
        {
            bool areRight = true;
            foreach (int sample in samples)
            {
                byte[] signature = await engine.SignAsync(Samples.KeyOf(sample), Messages[sample], Hash, Pkcs1, Token);
                areRight &= signature.AsSpan().SequenceEqual(expected[sample]);
            }
            return areRight;
        }

        return new(engine =>
        {
            bool[] verdicts = Task.WhenAll(requests.Select(samples => Call(engine, samples))).GetAwaiter().GetResult();
            return () => !verdicts.Contains(false);
        });
    };

    /// <summary>
    /// Each thread has copies of its keys to itself, imported beforehand, which is the platform at its best.
    /// </summary>
    private Func<int, Func<bool>[]> Platform(Func<RSA, int, bool> work) => thread =>
    {
        int count = Math.Clamp(keyCount / Environment.ProcessorCount, 1, MostKeysForEachPlatformThread);
        IEnumerable<int> samples = Enumerable.Range(thread * count, count).Select(sample => sample % Messages.Length);
        return [.. samples.Select(WithOwnKey)];

        Func<bool> WithOwnKey(int sample)
        {
            RSA own = Import(sample);
            return () => work(own, sample);
        }
    };

    private RSA Import(int sample)
    {
        RSA rsa = Samples.KeyOf(sample).ToRSA();
        lock (_imported)
            _imported.Add(rsa);
        return rsa;
    }
}
