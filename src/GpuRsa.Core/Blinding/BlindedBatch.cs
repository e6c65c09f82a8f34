namespace GpuRsa;

/// <summary>
/// What a client holds between blinding its messages and finalizing their signatures. It contains the secrets that
/// would link the two, so it stays with the client. Disposing of it wipes them, and both of its batches.
/// </summary>
public sealed class BlindedBatch : IDisposable
{
    internal BlindedBatch(BlindPublicKey key, RsaBatch prepared, RsaBatch blinded, RsaBatch inverses) =>
        (Key, PreparedMessages, BlindedMessages, Inverses) = (key, prepared, blinded, inverses);

    /// <summary>What goes to the signer.</summary>
    public RsaBatch BlindedMessages { get; }

    /// <summary>
    /// What the final signatures sign, and so what goes to verifiers: each message, after the variant's random prefix.
    /// </summary>
    public RsaBatch PreparedMessages { get; }

    internal BlindPublicKey Key { get; }

    /// <summary>The inverse of each item's blinding factor.</summary>
    internal RsaBatch Inverses { get; }

    /// <summary>Wipes the secrets and both batches.</summary>
    public void Dispose()
    {
        Inverses.Dispose();
        PreparedMessages.Dispose();
        BlindedMessages.Dispose();
    }
}
