using GpuRsa.Buffers;

namespace GpuRsa.Engine.Operations;

internal sealed record EncryptOperation(EncryptionPadding Padding) : Operation
{
    public override bool NeedsStrongKey => true;

    public override string Failure => "The hardware failed to encrypt the message.";

    public static EncryptOperation With(EncryptionPadding padding)
    {
        ArgumentNullException.ThrowIfNull(padding);
        return new(padding);
    }

    public override string? ProblemWith(RsaPublicKey key) => Padding.ProblemWith(key);

    public override string? ProblemWith(RsaPublicKey key, int inputLength)
    {
        int limit = Padding.GetMaxMessageLength(key);
        return inputLength <= limit
            ? null
            : $"The message has {inputLength} bytes, and this key and padding take at most {limit}.";
    }

    public override void Prepare(RowGroup rows)
    {
        int limit = Padding.GetMaxMessageLength(rows.AnyKey);
        for (int i = 0; i < rows.Count; i++)
            rows.Succeeded[i] = rows.Inputs.TryRead(i, out ReadOnlySpan<byte> message) && message.Length <= limit;
        Padding.Encode(rows.Inputs, rows.Succeeded, rows.Blocks);
    }
}

internal sealed record DecryptOperation(EncryptionPadding Padding) : Operation
{
    public override string Failure => "The ciphertext does not decrypt with this key and padding.";

    public static DecryptOperation With(EncryptionPadding padding)
    {
        EncryptionPadding.ThrowIfUnsafeToDecrypt(padding);
        return new(padding);
    }

    public override int SlotWidth(RsaPublicKey key) => Padding.GetMaxMessageLength(key);

    public override RsaBatch NewResults(RsaPublicKey key, int count) =>
        new(count, SlotWidth(key), variableLengths: true);

    public override string? ProblemWith(RsaPublicKey key) => Padding.ProblemWith(key);

    /// <summary>A wrong length is no secret, but every failure to decrypt reads the same.</summary>
    public override string? ProblemWith(RsaPublicKey key, int inputLength) =>
        inputLength == key.BlockSize ? null : Failure;

    public override void Finish(RowGroup rows)
    {
        using Scratch slots = new(rows.Count, SlotWidth(rows.AnyKey));
        using Scratch lengths = new(rows.Count, sizeof(int));
        Padding.Decode(rows.Keys, rows.Inputs, rows.Blocks, slots.Rows, lengths.As<int>(), rows.Succeeded);
        rows.Answer(slots.Rows, lengths.As<int>());
    }
}
