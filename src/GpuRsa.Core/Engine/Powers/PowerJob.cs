using System.Diagnostics;
using System.Numerics;
using System.Security.Cryptography;
using GpuRsa.Backends;
using GpuRsa.Buffers;
using GpuRsa.Diagnostics;

namespace GpuRsa.Engine.Powers;

/// <summary>
/// The items of a <c>ModPow</c> call that are of about one size. A back end computes a whole job at its largest size,
/// so one long item must not share a job with many short ones. The items are therefore sorted into buckets, by the
/// lengths of their moduli and exponents, and each bucket is one job.
/// </summary>
/// <param name="powers">All the call's items.</param>
/// <param name="shape">Holds each item of this job.</param>
/// <param name="count">How many items this job has.</param>
/// <param name="indexes">Which they are; empty if it has them all.</param>
internal sealed class PowerJob(IPowers powers, PowerShape shape, int count, PinnedSpan<int> indexes) : IRowJob
{
    private const int ItemsForEachThread = 4096;

    /// <summary>Their longest moduli have 24, 32, 48, 64, 96 … 2048 bytes.</summary>
    private const int ModulusBuckets = 14;

    /// <summary>Their longest exponents have 64, 128, 256 … 16384 bits.</summary>
    private const int ExponentBuckets = 9;

    private const int Buckets = ModulusBuckets * ExponentBuckets;

    public int Count => count;

    /// <summary>Checks every item before it computes any.</summary>
    public static void RunAll(RsaBackend backend, IPowers powers, CancellationToken cancellation)
    {
        using Scratch bucketOfItem = new(powers.Count, sizeof(byte));
        PowerShape[] shapes = SortIntoBuckets(powers, bucketOfItem.Share<byte>(), backend.Threads);
        for (byte bucket = 0; bucket < Buckets; bucket++)
        {
            PowerShape shape = shapes[bucket];
            if (shape == default)
                continue;
            cancellation.ThrowIfCancellationRequested();

            int count = bucketOfItem.Bytes.Count(bucket);
            using Scratch indexes = new(count == powers.Count ? 0 : count, sizeof(int));
            FindItems(bucket, bucketOfItem.Bytes, indexes.As<int>());
            PowerJob job = new(powers, shape, count, indexes.Share<int>());
            backend.Run(new Work(shape), job, cancellation);
            EngineMetrics.RecordBatch("modpow", count);
        }
    }

    public void Fill(int first, Span<byte> rows)
    {
        Debug.Assert(rows.Length % shape.InputLength == 0);
        int length = shape.ModulusLength;
        for (int row = first; !rows.IsEmpty; row++)
        {
            powers.Read(
                IndexOf(row),
                @base: rows[..length],
                modulus: rows.Slice(length, length),
                exponent: rows.Slice(2 * length, shape.ExponentLength));
            rows = rows[shape.InputLength..];
        }
    }

    public void Drain(int first, Span<byte> rows, ReadOnlySpan<bool> passed)
    {
        if (passed.Contains(false))
            throw new CryptographicException("The hardware failed to compute a power.");
        for (int row = first; !rows.IsEmpty; row++)
        {
            powers.WriteResult(IndexOf(row), rows[..shape.ModulusLength]);
            rows = rows[shape.ModulusLength..];
        }
    }

    /// <summary>Notes each item's bucket, and returns the shape of each bucket: the default if it is empty.</summary>
    private static PowerShape[] SortIntoBuckets(IPowers powers, PinnedSpan<byte> bucketOfItem, int threads)
    {
        var shapes = new PowerShape[Buckets];
        Parts.Run(powers.Count, Math.Min(threads, powers.Count / ItemsForEachThread), (first, end) =>
        {
            Span<PowerShape> ownShapes = stackalloc PowerShape[Buckets];
            Span<byte> buckets = bucketOfItem.Slice(first, end - first);
            for (int i = 0; i < buckets.Length; i++)
            {
                PowerShape item = powers.Measure(first + i);
                byte bucket = BucketOf(item);
                buckets[i] = bucket;
                ownShapes[bucket] = Union(ownShapes[bucket], item);
            }
            lock (shapes)
            {
                for (int bucket = 0; bucket < Buckets; bucket++)
                    shapes[bucket] = Union(shapes[bucket], ownShapes[bucket]);
            }
        });
        return shapes;
    }

    private static void FindItems(byte bucket, ReadOnlySpan<byte> bucketOfItem, Span<int> indexes)
    {
        int next = 0;
        foreach (ref int index in indexes)
        {
            index = next + bucketOfItem[next..].IndexOf(bucket);
            next = index + 1;
        }
    }

    /// <summary>
    /// A bucket ends at a round length, such as 64 or 96. One less than each length in it has the same leading bits,
    /// so those bits name the bucket: the top one for an exponent, and the top two for a modulus.
    /// </summary>
    private static byte BucketOf(PowerShape item)
    {
        // The first bucket has 23, which is 10111 in binary: its top bit is bit 4, and the next is clear.
        uint modulus = (uint)Math.Max(item.ModulusLength, 24) - 1;
        int topBit = BitOperations.Log2(modulus);
        int nextBit = (int)(modulus >> (topBit - 1)) & 1;
        int modulusBucket = 2 * (topBit - 4) + nextBit;

        // The first bucket has 63, whose top bit is bit 5.
        uint exponent = (uint)Math.Max(item.ExponentBits, 64) - 1;
        int exponentBucket = BitOperations.Log2(exponent) - 5;

        Debug.Assert(modulusBucket < ModulusBuckets && exponentBucket < ExponentBuckets);
        return (byte)(modulusBucket * ExponentBuckets + exponentBucket);
    }

    /// <summary>The smallest shape that holds both. The default shape holds nothing.</summary>
    private static PowerShape Union(PowerShape a, PowerShape b)
    {
        if (a == default)
            return b;
        if (b == default)
            return a;
        return new(
            Math.Max(a.ModulusLength, b.ModulusLength),
            Math.Min(a.MinModulusBits, b.MinModulusBits),
            Math.Max(a.MaxModulusBits, b.MaxModulusBits),
            Math.Max(a.ExponentBits, b.ExponentBits));
    }

    private int IndexOf(int row) => indexes.Length == 0 ? row : indexes.Slice(row, 1)[0];
}
