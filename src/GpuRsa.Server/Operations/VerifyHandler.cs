using System.Security.Cryptography;
using GpuRsa.Server.Protocol;

namespace GpuRsa.Server.Operations;

internal sealed class VerifyHandler(HandlerContext context, string? hashInPath) : Handler(context)
{
    private SignatureParameters _options;

    protected override ReadOnlySpan<byte> EmptyResult => "\"valid\":false,"u8;

    protected override string? ReadItem(in Fields fields, Item item)
    {
        item.Data = fields[Field.Input];
        item.Signature = fields[Field.Signature];
        if (item.Signature.IsAbsent)
            throw new RefusalException("missing signature to verify");
        if (!Body.TryDecode(ref item.Data))
            return "input is not base64";
        return ChooseSource(Body.TakeVersion(ref item.Signature), item);
    }

    protected override void ReadOptions(in Fields request)
    {
        _options = new(Body, request, hashInPath);
        foreach (Item item in Items)
        {
            item.Error ??= _options.CheckFor(item.Source!.Public) ?? DecodeSignature(item);

            // No signature matches a hash of the wrong length. As in Vault, that is an answer and not an error.
            item.IsSettled = _options.IsPrehashed && item.Data.Length != _options.HashLength;
        }
    }

    protected override async Task ComputePortionAsync(ArraySegment<Item> portion, CancellationToken cancellation)
    {
        RsaPublicKey key = portion[0].Source!.Public;
        HashAlgorithmName hash = _options.Hash;
        SignaturePadding padding = _options.Padding!;
        if (portion is [Item only])
        {
            only.IsValid = _options.IsPrehashed
                ? await Engine.VerifyHashAsync(key, Body[only.Data], Body[only.Signature], hash, padding, cancellation)
                : await Engine.VerifyAsync(key, Body[only.Data], Body[only.Signature], hash, padding, cancellation);
            return;
        }

        using RsaBatch inputs = Gather(portion, item => item.Data);
        using RsaBatch signatures = Gather(portion, item => item.Signature);
        bool[] valid = _options.IsPrehashed
            ? await Engine.VerifyHashAsync(key, inputs, signatures, hash, padding, cancellation)
            : await Engine.VerifyAsync(key, inputs, signatures, hash, padding, cancellation);
        for (int i = 0; i < portion.Count; i++)
            portion[i].IsValid = valid[i];
    }

    protected override void WriteResult(Item item, Reply reply) =>
        reply.Raw(item.IsValid ? "\"valid\":true"u8 : "\"valid\":false"u8);

    private string? DecodeSignature(Item item)
    {
        if (Body.TryDecode(ref item.Signature, _options.IsJws))
            return null;
        return _options.IsJws ? "signature is not unpadded base64url" : "signature is not base64";
    }
}
