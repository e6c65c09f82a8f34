using System.Security.Cryptography;
using GpuRsa.Server.Keys;
using GpuRsa.Server.Protocol;

namespace GpuRsa.Server.Operations;

internal sealed class SignHandler(HandlerContext context, string? hashInPath) : Handler(context)
{
    private SignatureParameters _options;

    protected override ReadOnlySpan<byte> EmptyResult => "\"key_version\":0,"u8;

    protected override string? ReadItem(in Fields fields, Item item)
    {
        item.Data = fields[Field.Input];
        return Body.TryDecode(ref item.Data) ? null : "input is not base64";
    }

    protected override void ReadOptions(in Fields request)
    {
        _options = new(Body, request, hashInPath);
        int version = Body.Integer(request, Field.KeyVersion) ?? 0;
        string? error = ChooseTarget(version, out KeyVersion? target) ?? _options.CheckFor(target!.Public);
        foreach (Item item in Items)
        {
            item.Target = target;
            item.Error ??= error ?? CheckInput(item.Data);
        }
    }

    protected override async Task ComputePortionAsync(ArraySegment<Item> portion, CancellationToken cancellation)
    {
        RsaPrivateKey key = portion[0].Target!.Private;
        HashAlgorithmName hash = _options.Hash;
        SignaturePadding padding = _options.Padding!;
        if (portion is [Item only])
        {
            byte[] signature = _options.IsPrehashed
                ? await Engine.SignHashAsync(key, Body[only.Data], hash, padding, cancellation)
                : await Engine.SignAsync(key, Body[only.Data], hash, padding, cancellation);
            Keep(only, signature);
            return;
        }

        using RsaBatch inputs = Gather(portion, item => item.Data);
        using RsaBatch signatures = _options.IsPrehashed
            ? await Engine.SignHashAsync(key, inputs, hash, padding, cancellation)
            : await Engine.SignAsync(key, inputs, hash, padding, cancellation);
        Keep(portion, signatures);
    }

    protected override void WriteResult(Item item, Reply reply)
    {
        int version = item.Target!.Number;
        reply.Raw("\"signature\":"u8);
        reply.Versioned(version, ResultOf(item), _options.IsJws);
        reply.Raw(",\"key_version\":"u8);
        reply.Format(version);
    }

    /// <summary>As in Vault, a single request with no input signs the empty message.</summary>
    private string? CheckInput(Extent input)
    {
        if (IsBatch && input.IsAbsent)
            return "missing input";
        if (_options.IsPrehashed && input.Length != _options.HashLength)
            return "a prehashed input must be as long as the output of hash_algorithm";
        return null;
    }
}
