using GpuRsa.Server.Protocol;

namespace GpuRsa.Server.Operations;

internal sealed class RewrapHandler(HandlerContext context) : CipherHandler(context)
{
    /// <summary>
    /// One answer for both causes, or a caller that may only rewrap would learn something of a plaintext's length.
    /// </summary>
    private const string Failure =
        "the ciphertext could not be decrypted, or its plaintext does not fit the new version";

    protected override string? ReadItem(in Fields fields, Item item) =>
        CheckScheme(fields) ?? ReadCiphertext(fields, item) ?? ReadTarget(fields, item);

    /// <summary>
    /// Even one item goes as a batch, in which a failed item stays failed and is still counted. Otherwise the gap
    /// between the engine's counts of private and public operations would be a count of failed decryptions.
    /// </summary>
    protected override async Task ComputePortionAsync(ArraySegment<Item> portion, CancellationToken cancellation)
    {
        RsaPrivateKey source = portion[0].Source!.Private;
        RsaPublicKey target = portion[0].Target!.Public;
        using RsaBatch ciphertexts = Gather(portion, item => item.Data);
        using RsaBatch plaintexts = await Engine.DecryptAsync(source, ciphertexts, Padding, cancellation);
        using RsaBatch rewrapped = await Engine.EncryptAsync(target, plaintexts, Padding, cancellation);
        Keep(portion, rewrapped, Failure);
    }
}
