using GpuRsa.Server.Protocol;

namespace GpuRsa.Server.Operations;

internal sealed class EncryptHandler(HandlerContext context) : CipherHandler(context)
{
    protected override string? ReadItem(in Fields fields, Item item)
    {
        item.Data = fields[Field.Plaintext];
        if (item.Data.IsAbsent)
            throw new RefusalException("missing plaintext to encrypt");
        if (!Body.TryDecode(ref item.Data))
            return "plaintext is not base64";
        if ((CheckScheme(fields) ?? ReadTarget(fields, item)) is { } error)
            return error;
        int longest = Padding.GetMaxMessageLength(item.Target!.Public);
        return item.Data.Length <= longest ? null : $"plaintext is longer than the {longest} bytes that the key takes";
    }

    protected override async Task ComputePortionAsync(ArraySegment<Item> portion, CancellationToken cancellation)
    {
        RsaPublicKey key = portion[0].Target!.Public;
        if (portion is [Item only])
        {
            Keep(only, await Engine.EncryptAsync(key, Body[only.Data], Padding, cancellation));
            return;
        }

        using RsaBatch plaintexts = Gather(portion, item => item.Data);
        using RsaBatch ciphertexts = await Engine.EncryptAsync(key, plaintexts, Padding, cancellation);
        Keep(portion, ciphertexts);
    }
}
