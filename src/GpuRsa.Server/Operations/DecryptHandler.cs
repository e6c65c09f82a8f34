using System.Security.Cryptography;
using GpuRsa.Server.Protocol;

namespace GpuRsa.Server.Operations;

internal sealed class DecryptHandler(HandlerContext context) : CipherHandler(context)
{
    /// <summary>The one answer to a wrong length, a number past the modulus, a wrong key and bad padding.</summary>
    private const string Failure = "the ciphertext could not be decrypted";

    protected override ReadOnlySpan<byte> EmptyResult => "\"plaintext\":\"\","u8;

    protected override string? ReadItem(in Fields fields, Item item)
    {
        if (fields[Field.Ciphertext].IsAbsent)
            throw new RefusalException("missing ciphertext to decrypt");
        return CheckScheme(fields) ?? ReadCiphertext(fields, item);
    }

    protected override async Task ComputePortionAsync(ArraySegment<Item> portion, CancellationToken cancellation)
    {
        RsaPrivateKey key = portion[0].Source!.Private;
        if (portion is [Item only])
        {
            await DecryptAsync(key, only, cancellation);
            return;
        }

        using RsaBatch ciphertexts = Gather(portion, item => item.Data);
        using RsaBatch plaintexts = await Engine.DecryptAsync(key, ciphertexts, Padding, cancellation);
        Keep(portion, plaintexts, Failure);
    }

    protected override void WriteResult(Item item, Reply reply)
    {
        reply.Raw("\"plaintext\":"u8);
        reply.Encoded(ResultOf(item));
    }

    private async Task DecryptAsync(RsaPrivateKey key, Item item, CancellationToken cancellation)
    {
        try
        {
            byte[] plaintext = await Engine.DecryptAsync(key, Body[item.Data], Padding, cancellation);
            Keep(item, plaintext);
            CryptographicOperations.ZeroMemory(plaintext);
        }
        catch (CryptographicException error) when (error is not GpuException)
        {
            item.Error = Failure;
        }
    }
}
