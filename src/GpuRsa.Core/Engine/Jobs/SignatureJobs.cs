using GpuRsa.Buffers;
using GpuRsa.Padding.Hashing;

namespace GpuRsa.Engine.Jobs;

/// <summary>How signed items become blocks: whether they are hashes already, by which hash, and with what padding.</summary>
internal readonly record struct SignatureScheme(HashFunction Hash, SignaturePadding Padding, bool IsPrehashed)
{
    /// <summary>Clears <paramref name="succeeded"/> for an item that had failed, or that is a hash of the wrong length.</summary>
    public void Digest(Items items, Rows digests, Span<bool> succeeded)
    {
        for (int i = 0; i < items.Count; i++)
        {
            succeeded[i] &= items.Source.TryRead(items.First + i, out ReadOnlySpan<byte> item);
            if (IsPrehashed)
                succeeded[i] &= item.Length == Hash.Length && item.TryCopyTo(digests[i]);
        }
        if (!IsPrehashed)
            Hash.Hash(items, digests);
    }
}

internal sealed class SignJob(RsaPrivateKey key, IItemSource messages, SignatureScheme scheme) : KeyJob(key.PublicKey, key.Numbers, messages)
{
    protected override void Prepare(Items items, Rows blocks, Span<bool> succeeded)
    {
        using Scratch digests = new(items.Count, scheme.Hash.Length);
        succeeded.Fill(true);
        scheme.Digest(items, digests.Rows, succeeded);
        scheme.Padding.Encode(Key, scheme.Hash, digests.Rows, blocks);
    }
}

/// <summary>It has no slots: an item succeeds when its signature is valid.</summary>
internal sealed class VerifyJob(RsaPublicKey key, IItemSource messages, IItemSource signatures, SignatureScheme scheme) : KeyJob(key, null, signatures)
{
    protected override void Finish(Items items, Rows blocks, Span<bool> succeeded)
    {
        if (!scheme.Padding.Fits(Key, scheme.Hash))
        {
            succeeded.Clear();
            return;
        }
        using Scratch digests = new(items.Count, scheme.Hash.Length);
        scheme.Digest(items with { Source = messages }, digests.Rows, succeeded);
        scheme.Padding.VerifyVarTime(Key, scheme.Hash, digests.Rows, blocks, succeeded);
    }
}
