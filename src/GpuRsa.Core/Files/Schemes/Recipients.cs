using System.Security.Cryptography;
using GpuRsa.Buffers;

namespace GpuRsa.Files.Schemes;

/// <summary>The public keys that files are written for: checked, and each named once.</summary>
internal sealed class Recipients
{
    private readonly RsaEngine _engine;

    public Recipients(RsaEngine engine, Scheme scheme, IReadOnlyList<RsaPublicKey> recipients)
    {
        ArgumentNullException.ThrowIfNull(engine);
        ArgumentNullException.ThrowIfNull(recipients);
        if (recipients.Count == 0 || recipients.Any(key => key is null))
            throw new ArgumentException("At least one recipient is needed, and none may be null.", nameof(recipients));
        (_engine, Scheme) = (engine, scheme);
        Keys = recipients.Count == 1 ? [recipients[0]] : [.. recipients.DistinctBy(key => key.Fingerprint)];
        scheme.CheckRecipients(Keys);
        foreach (RsaPublicKey key in Keys)
            engine.ThrowIfWeak(key);
    }

    public Scheme Scheme { get; }

    public RsaPublicKey[] Keys { get; }

    /// <summary>Wraps each file's key for every recipient. The entry of a file that has no key means nothing.</summary>
    public WrappedKey[][] Wrap(FileKeys fileKeys, CancellationToken cancellation)
    {
        // The batch holds a block for each file under the first recipient, then the same under the next.
        int count = fileKeys.Count;
        RsaPublicKey[] keyOfBlock = [.. Keys.SelectMany(key => Enumerable.Repeat(key, count))];
        using RsaBatch blocks = Pad(fileKeys);

        // Without the private key nothing can check a wrapped key, and one that is wrong loses the file for good.
        // So the power is computed twice, and the padding is undone again.
        using RsaBatch first = _engine.ApplyPublic(keyOfBlock, blocks, cancellation);
        using RsaBatch second = _engine.ApplyPublic(keyOfBlock, blocks, cancellation);
        var files = new WrappedKey[count][];
        for (int recipient = 0, block = 0; recipient < Keys.Length; recipient++)
        {
            if (!UnpadsTo(fileKeys, Keys[recipient], blocks, firstBlock: block))
                throw Fault();
            for (int file = 0; file < count; file++, block++)
            {
                bool hasBoth = first.Succeeded(block) && second.Succeeded(block);
                if (!hasBoth || !first[block].SequenceEqual(second[block]))
                    throw Fault();
                files[file] ??= new WrappedKey[Keys.Length];
                files[file][recipient] = new(Keys[recipient], first[block].ToArray());
            }
        }
        return files;
    }

    private static CryptographicException Fault() => new("The hardware gave two different results for one file key.");

    private static bool[] AllTrue(int count)
    {
        bool[] statuses = new bool[count];
        statuses.AsSpan().Fill(true);
        return statuses;
    }

    private RsaBatch Pad(FileKeys fileKeys)
    {
        int count = fileKeys.Count;
        int[] lengths = new int[count * Keys.Length];
        using Scratch padded = new(count, Keys.Sum(key => key.BlockSize));
        Span<byte> rest = padded.Bytes;
        for (int recipient = 0; recipient < Keys.Length; recipient++)
        {
            int width = Keys[recipient].BlockSize;
            lengths.AsSpan(recipient * count, count).Fill(width);
            Scheme.Wrapping.Encode(new(fileKeys, 0, count), AllTrue(count), new Rows(rest, count, width));
            rest = rest[(count * width)..];
        }
        return RsaBatch.From(padded.Bytes, lengths);
    }

    private bool UnpadsTo(FileKeys fileKeys, RsaPublicKey key, RsaBatch blocks, int firstBlock)
    {
        int count = fileKeys.Count;
        using Scratch padded = new(count, key.BlockSize);
        using Scratch unpadded = new(count, Scheme.Wrapping.GetMaxMessageLength(key));
        for (int file = 0; file < count; file++)
            blocks[firstBlock + file].CopyTo(padded.Rows[file]);

        Items expected = new(fileKeys, 0, count);
        bool[] succeeded = AllTrue(count);
        int[] lengths = new int[count];

        // Only implicit rejection looks at the keys, and this is OAEP.
        Scheme.Wrapping.Decode(keys: [], expected, padded.Rows, unpadded.Rows, lengths, succeeded);
        bool agree = !succeeded.AsSpan().Contains(false);
        for (int file = 0; agree && file < count; file++)
            agree = CryptographicOperations.FixedTimeEquals(unpadded.Rows[file][^lengths[file]..], expected[file]);
        return agree;
    }
}
