using GpuRsa.Buffers;

namespace GpuRsa.Engine.Jobs;

/// <summary>What a single request asks for. Requests for equal operations can share a batch.</summary>
internal abstract record Operation
{
    /// <summary>The length of the longest result.</summary>
    public abstract int SlotWidth { get; }

    /// <summary>What a caller is told when the item fails.</summary>
    public abstract string Failure { get; }

    public abstract KeyJob CreateJob(IItemSource inputs);
}

internal sealed record SignOperation(RsaPrivateKey Key, SignatureScheme Scheme) : Operation
{
    public override int SlotWidth => Key.PublicKey.BlockSize;

    public override string Failure => "The signature failed its check and was withheld. The hardware may be faulty.";

    public override KeyJob CreateJob(IItemSource inputs) => new SignJob(Key, inputs, Scheme);
}

internal sealed record EncryptOperation(RsaPublicKey Key, EncryptionPadding Padding) : Operation
{
    public override int SlotWidth => Key.BlockSize;

    public override string Failure => "The hardware failed to encrypt the message.";

    public override KeyJob CreateJob(IItemSource inputs) => new EncryptJob(Key, inputs, Padding);
}

internal sealed record DecryptOperation(RsaPrivateKey Key, EncryptionPadding Padding) : Operation
{
    public override int SlotWidth { get; } = Padding.GetMaxMessageLength(Key.PublicKey);

    public override string Failure => "The ciphertext does not decrypt with this key and padding.";

    public override KeyJob CreateJob(IItemSource inputs) => new DecryptJob(Key, inputs, Padding);
}
