using GpuRsa.Buffers;
using GpuRsa.Keys;

namespace GpuRsa.Engine.Jobs;

internal sealed class EncryptJob(RsaPublicKey key, IItemSource messages, EncryptionPadding padding) : KeyJob(key, null, messages)
{
    private readonly int _maxLength = padding.GetMaxMessageLength(key);

    protected override void Prepare(Items items, Rows blocks, Span<bool> succeeded)
    {
        for (int i = 0; i < items.Count; i++)
            succeeded[i] = items.Source.TryRead(items.First + i, out ReadOnlySpan<byte> message) && message.Length <= _maxLength;
        padding.Encode(items, succeeded, blocks);
    }
}

/// <summary>Its slots are as wide as the longest message.</summary>
internal sealed class DecryptJob(RsaPrivateKey key, IItemSource ciphertexts, EncryptionPadding padding) : KeyJob(key.PublicKey, key.Numbers, ciphertexts)
{
    private readonly PrivateNumbers _secret = key.Numbers;

    public int SlotWidth { get; } = padding.GetMaxMessageLength(key.PublicKey);

    protected override void Finish(Items items, Rows blocks, Span<bool> succeeded) =>
        padding.Decode(_secret, items, blocks, Slots(items, SlotWidth), Lengths(items), succeeded);
}
