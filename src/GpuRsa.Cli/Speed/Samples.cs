using System.Security.Cryptography;

namespace GpuRsa.Cli.Speed;

/// <summary>
/// The distinct items that a timed batch is drawn from: at least a few, and one for each key. Their answers, with which
/// every timed result is compared, come from the multicore engine. The platform's RSA checks them, or a spread of them.
/// </summary>
internal sealed class Samples : IDisposable
{
    public const int Fewest = 7;

    private const int MessageLength = 24;

    /// <summary>The platform takes minutes to import 100,000 keys.</summary>
    private const int CheckedByPlatform = 64;

    private readonly RsaPrivateKey[] _keys;
    private readonly CancellationToken _cancellation;

    public Samples(int bits, int keyCount, CancellationToken cancellation)
    {
        (_keys, _cancellation) = (Tenants.Create(bits, keyCount, cancellation), cancellation);
        int count = Math.Max(Fewest, keyCount);
        Messages = [.. Enumerable.Range(0, count).Select(_ => RandomNumberGenerator.GetBytes(MessageLength))];
    }

    public static HashAlgorithmName Hash => HashAlgorithmName.SHA256;

    public static RSAEncryptionPadding Oaep => RSAEncryptionPadding.OaepSHA256;

    public byte[][] Messages { get; }

    public byte[][] Ciphertexts => field ??= Encrypt();

    public byte[][] PssSignatures => field ??= Sign(RSASignaturePadding.Pss);

    public byte[][] Pkcs1Signatures => field ??= Sign(RSASignaturePadding.Pkcs1);

    /// <summary>The chosen items, end to end.</summary>
    public static byte[] Join(byte[][] items, int[] chosen)
    {
        int length = items[0].Length;
        byte[] all = new byte[chosen.Length * length];
        for (int i = 0; i < chosen.Length; i++)
            items[chosen[i]].CopyTo(all, i * length);
        return all;
    }

    public static RsaPublicKey[] PublicHalves(RsaPrivateKey[] keys) => Array.ConvertAll(keys, key => key.PublicKey);

    public RsaPrivateKey KeyOf(int sample) => _keys[sample % _keys.Length];

    /// <summary>Chooses a sample for each item: all different if there are enough, and otherwise at random.</summary>
    public int[] Draw(int count)
    {
        int[] all = [.. Enumerable.Range(0, Messages.Length)];
        Random.Shared.Shuffle(all);
        return count <= all.Length ? all[..count] : Random.Shared.GetItems(all, count);
    }

    public void Dispose() => Array.ForEach(_keys, key => key.Dispose());

    private byte[][] Sign(RSASignaturePadding padding) => Answer(
        (engine, keys, messages) => engine.SignData(keys, messages, Hash, padding, _cancellation),
        (rsa, message, signature) => rsa.VerifyData(message, signature, Hash, padding));

    private byte[][] Encrypt() => Answer(
        (engine, keys, messages) => engine.Encrypt(PublicHalves(keys), messages, Oaep, _cancellation),
        (rsa, message, ciphertext) => rsa.Decrypt(ciphertext, Oaep).AsSpan().SequenceEqual(message));

    private byte[][] Answer(
        Func<RsaEngine, RsaPrivateKey[], RsaBatch, RsaBatch> compute, Func<RSA, byte[], byte[], bool> isRight)
    {
        using RsaEngine engine = RsaEngine.CreateMulticore(new() { AllowWeakKeys = true, MaxKeyTableBytes = 0 });
        using RsaBatch messages = RsaBatch.From(Messages);
        using RsaBatch results = compute(engine, [.. Messages.Select((_, i) => KeyOf(i))], messages);
        byte[][] answers = [.. Messages.Select((_, i) => results[i].ToArray())];
        int stride = answers.Length / CheckedByPlatform + 1;
        for (int i = 0; i < answers.Length; i += stride)
        {
            using RSA rsa = KeyOf(i).ToRSA();
            if (!isRight(rsa, Messages[i], answers[i]))
                throw new CryptographicException($"The platform's RSA refuses a result from {engine.Description}.");
        }
        return answers;
    }
}
