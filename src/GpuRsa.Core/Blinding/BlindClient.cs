using System.Security.Cryptography;
using GpuRsa.Buffers;

namespace GpuRsa.Blinding;

/// <summary>The client's steps in RFC 9474, section 4, all but the exponentiations.</summary>
/// <remarks>
/// A client wants the signature m^d mod n of a PSS block m, from a signer who must not see m. It draws a random factor
/// r and sends m·r^e. The signer raises that to d, which gives m^d·r since r^(ed) = r, and the client multiplies by
/// 1/r. Because r is uniform, so is m·r^e, and the signer cannot tell which request a signature came from.
/// <para>
/// The secrets are m and r, either of which would link the two. They pass only through hashing, PSS encoding and
/// <see cref="ModularRows"/>, whose times do not depend on values. The engine computes r^e, and verifies the results.
/// </para>
/// </remarks>
internal sealed class BlindClient(BlindPublicKey key, int threads, CancellationToken cancellation)
{
    /// <summary>
    /// Enough rows to share the cost of an inversion, and few enough to bound the memory and the wait for cancellation.
    /// </summary>
    private const int ChunkSize = 4096;

    private const int ItemsForEachThread = 256;

    /// <summary>
    /// Copies each message after a random prefix, so that even a signer with a dishonest key cannot test a guess at it.
    /// </summary>
    public RsaBatch Prepare(RsaBatch messages)
    {
        Items all = new(messages, 0, messages.Count);
        RsaBatch prepared = new([.. Enumerable.Range(0, all.Count).Select(i => key.PrefixLength + all[i].Length)]);
        InChunks(all.Count, prepared, (first, count) =>
        {
            using Scratch prefixes = Scratch.Random(count, key.PrefixLength);
            for (int i = first; i < first + count; i++)
            {
                prefixes.Rows[i - first].CopyTo(prepared.BytesOf(i));
                all[i].CopyTo(prepared.BytesOf(i)[key.PrefixLength..]);
            }
        });
        messages.Results.Succeeded.CopyTo(prepared.Results.Succeeded);
        return prepared;
    }

    public RsaBatch DrawFactors(int items)
    {
        RsaBatch factors = new(items, key.Key.BlockSize);
        InChunks(items, factors, (first, count) => ModularRows.Draw(key.Key, factors.Slots(first, count)));
        factors.Results.Succeeded.Fill(true);
        return factors;
    }

    public RsaBatch DrawSalts(int items)
    {
        RsaBatch salts = new(items, key.SaltLength);
        RandomNumberGenerator.Fill(salts.Results.Slots);
        return salts;
    }

    /// <summary>Turns each power r^e into the blinded message m·r^e, and each factor r into 1/r.</summary>
    public void Blind(RsaBatch prepared, RsaBatch salts, RsaBatch factors, RsaBatch powers)
    {
        InChunks(prepared.Count, powers, (first, count) =>
        {
            using Scratch digests = new(count, BlindPublicKey.Hash.Length);
            using Scratch encoded = new(count, key.Key.BlockSize);
            BlindPublicKey.Hash.Hash(new Items(prepared, first, count), digests.Rows);
            key.Padding.Encode(key.Key, BlindPublicKey.Hash, digests.Rows, salts.Slots(first, count), encoded.Rows);

            using ModularRows modular = new(key.Key);
            modular.Multiply(powers.Slots(first, count), encoded.Rows);

            // If m shared a factor with n, so would m·r^e, and the signer would see it. So 1/r is computed as
            // m · 1/(m·r): that inverse exists only if both m and r are coprime to n.
            Rows inverses = factors.Slots(first, count);
            modular.Multiply(inverses, encoded.Rows);
            modular.Invert(inverses);
            modular.Multiply(inverses, encoded.Rows);
        });
        powers.KeepOnly(prepared.Results.Succeeded);
    }

    /// <summary>Turns each answer m^d·r into the signature m^d, which is not yet verified.</summary>
    public RsaBatch Unblind(RsaBatch blindSignatures, RsaBatch inverses)
    {
        RsaBatch signatures = new(inverses.Count, key.Key.BlockSize);
        InChunks(inverses.Count, signatures, (first, count) =>
        {
            Rows blocks = signatures.Slots(first, count);
            Items answers = new(blindSignatures, first, count);
            for (int i = 0; i < count; i++)
                signatures.Results.Succeeded[first + i] = answers.TryReadBlock(i, key.Key.ModulusBytes, blocks[i]);
            using ModularRows modular = new(key.Key);
            modular.Multiply(blocks, inverses.Slots(first, count));
        });
        return signatures;
    }

    /// <summary>Passes each chunk's start and count. If that throws, <paramref name="output"/> is wiped.</summary>
    private void InChunks(int items, RsaBatch output, Action<int, int> work)
    {
        try
        {
            Parts.Run(items, Math.Min(threads, items / ItemsForEachThread), (first, end) =>
            {
                for (; first < end; first += ChunkSize)
                {
                    cancellation.ThrowIfCancellationRequested();
                    work(first, Math.Min(ChunkSize, end - first));
                }
            });
        }
        catch
        {
            output.Dispose();
            throw;
        }
    }
}
