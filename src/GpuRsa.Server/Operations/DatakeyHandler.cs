using System.Security.Cryptography;
using GpuRsa.Server.Protocol;

namespace GpuRsa.Server.Operations;

/// <summary>Makes a random symmetric key, and encrypts it.</summary>
internal sealed class DatakeyHandler(HandlerContext context, string form) : CipherHandler(context)
{
    private const int DefaultBits = 256;

    /// <summary>No item of the request. The new secret is kept as its result, and so is wiped with the rest.</summary>
    private readonly Item _secret = new();

    private int _bits;

    protected override bool TakesBatches => false;

    protected override string? ReadItem(in Fields fields, Item item)
    {
        if (form is not ("plaintext" or "wrapped"))
            return "the path must be datakey/plaintext or datakey/wrapped";
        _bits = Body.Integer(fields, Field.Bits) ?? DefaultBits;
        return _bits is 128 or 256 or 512 ? ReadTarget(fields, item) : "bits must be 128, 256 or 512";
    }

    protected override async Task ComputePortionAsync(ArraySegment<Item> portion, CancellationToken cancellation)
    {
        DrawSecret();
        Item only = portion[0];
        Keep(only, await Engine.EncryptAsync(only.Target!.Public, ResultOf(_secret), Padding, cancellation));
    }

    protected override void WriteResult(Item item, Reply reply)
    {
        base.WriteResult(item, reply);
        if (form != "plaintext")
            return;
        reply.Raw(",\"plaintext\":"u8);
        reply.Encoded(ResultOf(_secret));
    }

    private void DrawSecret()
    {
        Span<byte> secret = stackalloc byte[_bits / 8];
        RandomNumberGenerator.Fill(secret);
        Keep(_secret, secret);
        CryptographicOperations.ZeroMemory(secret);
    }
}
