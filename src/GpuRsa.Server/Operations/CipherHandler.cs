using System.Security.Cryptography;
using GpuRsa.Server.Keys;
using GpuRsa.Server.Protocol;
using Microsoft.AspNetCore.Http;

namespace GpuRsa.Server.Operations;

/// <summary>What the routes that encrypt or decrypt have in common.</summary>
internal abstract class CipherHandler(HandlerContext context) : Handler(context)
{
    protected static readonly EncryptionPadding Padding = RSAEncryptionPadding.OaepSHA256;

    private static readonly Field[] SchemeFields =
        [Field.PaddingScheme, Field.EncryptPaddingScheme, Field.DecryptPaddingScheme];

    private int? _partialFailureStatus;

    protected override ReadOnlySpan<byte> EmptyResult => [];

    protected override void ReadOptions(in Fields request)
    {
        // Vault ignores these beside a batch. A caller that sends them expects a protection that it would not get.
        if (CheckScheme(request) is { } error)
            throw new RefusalException(error);

        // The status must be one that can carry the results.
        int? asked = Body.Integer(request, Field.PartialFailureResponseCode);
        if (asked is >= 200 and <= 599 and not (204 or 205 or 304))
            _partialFailureStatus = asked;
    }

    protected override void SetBatchStatus(Reply reply)
    {
        int failures = Items.Count(item => item.Error is not null);
        if (failures > 0)
            reply.Status = StatusCodes.Status400BadRequest;
        if (failures > 0 && failures < Count)
            reply.CallersStatus = _partialFailureStatus;
    }

    protected override void WriteResult(Item item, Reply reply)
    {
        int version = item.Target!.Number;
        reply.Raw("\"ciphertext\":"u8);
        reply.Versioned(version, ResultOf(item));
        reply.Raw(",\"key_version\":"u8);
        reply.Format(version);
    }

    protected string? CheckScheme(in Fields fields)
    {
        if (fields[Field.AssociatedData].Length > 0)
            return "associated_data is refused: RSA keys do not authenticate it";
        if (fields[Field.Nonce].Length > 0)
            return "nonce is refused: RSA keys take none";
        foreach (Field field in SchemeFields)
        {
            if (Body.Word(fields, field) is not (null or "" or "oaep"))
                return $"{field.Name()} must be oaep";
        }
        return null;
    }

    protected string? ReadTarget(in Fields fields, Item item)
    {
        string? error = ChooseTarget(Body.Integer(fields, Field.KeyVersion) ?? 0, out KeyVersion? target);
        item.Target = target;
        return error;
    }

    /// <summary>These faults are in the public form of a ciphertext, so naming them tells nothing of the key.</summary>
    protected string? ReadCiphertext(in Fields fields, Item item)
    {
        item.Data = fields[Field.Ciphertext];
        if (item.Data.Length == 0)
            return "missing ciphertext to decrypt";

        // Vault's earliest ciphertexts call the first version 0.
        int? version = Body.TakeVersion(ref item.Data);
        if (ChooseSource(version == 0 ? 1 : version, item) is { } error)
            return error;
        return Body.TryDecode(ref item.Data) ? null : "ciphertext is not base64";
    }
}
