using System.Runtime.InteropServices;
using GpuRsa.Backends;
using GpuRsa.Buffers;
using GpuRsa.Engine.Operations;

namespace GpuRsa;

public sealed partial class RsaEngine
{
    /// <summary>
    /// Computes x^e mod n for each block x. This is RSA with no padding: safe only as a part of a protocol.
    /// </summary>
    /// <param name="key">The key, of any size: the weak-key rule does not cover raw operations.</param>
    /// <param name="source">Big-endian blocks end to end, each <see cref="RsaPublicKey.BlockSize"/> bytes long.</param>
    /// <param name="destination">
    /// As long as <paramref name="source"/>, and either the same memory or apart from it.
    /// </param>
    /// <param name="succeeded">One for each block: false, with a result of zeros, if the block is not below n.</param>
    /// <param name="cancellationToken">Stops the call, which then leaves zeros.</param>
    public void ApplyPublic(
        RsaPublicKey key, ReadOnlySpan<byte> source, Span<byte> destination, Span<bool> succeeded,
        CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(key);
        Apply(key, source, new(destination, succeeded), cancellationToken);
    }

    /// <summary>
    /// Computes x^d mod n for each block x. This is RSA with no padding: safe only as a part of a protocol.
    /// </summary>
    /// <param name="key">The key, of any size: the weak-key rule does not cover raw operations.</param>
    /// <param name="source">Big-endian blocks end to end, each <see cref="RsaPublicKey.BlockSize"/> bytes long.</param>
    /// <param name="destination">
    /// As long as <paramref name="source"/>, and either the same memory or apart from it.
    /// </param>
    /// <param name="succeeded">
    /// One for each block: false, with a result of zeros, if the block is not below n or the result failed its check.
    /// </param>
    /// <param name="cancellationToken">Stops the call, which then leaves zeros.</param>
    public void ApplyPrivate(
        RsaPrivateKey key, ReadOnlySpan<byte> source, Span<byte> destination, Span<bool> succeeded,
        CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(key);
        Apply(key.Numbers, source, new(destination, succeeded), cancellationToken);
    }

    /// <summary>Computes x^e mod n for each block, under the key at its index.</summary>
    internal RsaBatch ApplyPublic(IReadOnlyList<RsaPublicKey> keys, RsaBatch blocks, CancellationToken cancellation) =>
        Run(keys, Use, Operation.Raw, blocks, cancellation);

    private static void CheckBlocks(
        int blockSize, ReadOnlySpan<byte> source, Span<byte> destination, Span<bool> succeeded)
    {
        if (source.Length % blockSize != 0)
            throw new ArgumentException(
                $"{source.Length} bytes are not a whole number of this key's {blockSize}-byte blocks.", nameof(source));
        if (destination.Length != source.Length)
            throw new ArgumentException(
                $"The destination has {destination.Length} bytes, but must be as long as the source: {source.Length}.",
                nameof(destination));
        if (succeeded.Length != source.Length / blockSize)
            throw new ArgumentException(
                $"There are {succeeded.Length} statuses for {source.Length / blockSize} blocks.", nameof(succeeded));
        if (source.Overlaps(destination, out int offset) && offset != 0)
            throw new ArgumentException(
                "The destination must be the source itself, or apart from it.", nameof(destination));
        if (source.Overlaps(MemoryMarshal.AsBytes(succeeded)) || destination.Overlaps(MemoryMarshal.AsBytes(succeeded)))
            throw new ArgumentException("The statuses must be apart from the blocks.", nameof(succeeded));
    }

    private unsafe void Apply(WorkKey key, ReadOnlySpan<byte> source, Results results, CancellationToken cancellation)
    {
        int blockSize = key.Public.BlockSize;
        CheckBlocks(blockSize, source, results.Slots, results.Succeeded);
        fixed (byte* start = source)
        {
            PinnedItems blocks = new(new(start, source.Length), results.Succeeded.Length, blockSize);
            RunInto(key, Operation.Raw, blocks, results, cancellation);
        }
    }
}
