using System.Buffers.Binary;
using System.Security.Cryptography;
using System.Text;

namespace GpuRsa.Keys.Formats;

/// <summary>SSH's length-prefixed fields (RFC 4251, section 5). An instance reads them in order.</summary>
internal ref struct SshWire(ReadOnlySpan<byte> data, string form = "SSH key")
{
    public ReadOnlySpan<byte> Rest { get; private set; } = data;

    public uint ReadUInt32() => BinaryPrimitives.ReadUInt32BigEndian(Take(4));

    public ReadOnlySpan<byte> ReadBytes() => Take(ReadUInt32());

    public string ReadName() => Encoding.Latin1.GetString(ReadBytes());

    public byte[] ReadNumber() => ReadBytes().ToArray();

    /// <summary>A number whose length was given elsewhere.</summary>
    public byte[] ReadNumber(uint length) => Take(length).ToArray();

    /// <summary>Whether a blob is exactly the three fields of an RSA public key.</summary>
    public static bool IsWholeRsaKey(ReadOnlySpan<byte> blob)
    {
        if (!blob.StartsWith("\0\0\0\assh-rsa"u8))
            return false;
        for (int field = 0; field < 3; field++)
        {
            if (!BinaryPrimitives.TryReadUInt32BigEndian(blob, out uint length) || length > blob.Length - sizeof(uint))
                return false;
            blob = blob[(sizeof(uint) + (int)length)..];
        }
        return blob.IsEmpty;
    }

    /// <summary>The public key blob of RFC 4253, from big-endian numbers. Fingerprints and age's tag hash it.</summary>
    public static byte[] EncodePublicKey(ReadOnlySpan<byte> modulus, ReadOnlySpan<byte> exponent) =>
        [.. Field("ssh-rsa"u8), .. Number(exponent), .. Number(modulus)];

    public static RSAParameters DecodePublicKey(ReadOnlySpan<byte> blob)
    {
        SshWire wire = new(blob);
        string type = wire.ReadName();
        if (type == "ssh-rsa-cert-v01@openssh.com")
            wire.ReadBytes(); // A nonce comes before the key, and the signed claims after it.
        else if (type != "ssh-rsa")
            throw LooksLikeType(type) ? Refuse.NotRsa(type) : Refuse.Damaged("SSH key");
        RSAParameters key = new() { Exponent = wire.ReadNumber(), Modulus = wire.ReadNumber() };
        return wire.Rest.IsEmpty || type != "ssh-rsa" ? key : throw Refuse.Damaged("SSH key");
    }

    public static byte[] Field(ReadOnlySpan<byte> contents)
    {
        byte[] field = [0, 0, 0, 0, .. contents];
        BinaryPrimitives.WriteInt32BigEndian(field, contents.Length);
        return field;
    }

    private static bool LooksLikeType(string name) => name.Contains('-') && name.All(c => c is > ' ' and <= '~');

    /// <summary>SSH's numbers are signed, so one whose top bit is set needs a zero before it.</summary>
    private static byte[] Number(ReadOnlySpan<byte> bigEndian)
    {
        ReadOnlySpan<byte> digits = bigEndian.TrimStart((byte)0);
        return Field(digits is [>= 0x80, ..] ? [0, .. digits] : digits);
    }

    private ReadOnlySpan<byte> Take(uint count)
    {
        ReadOnlySpan<byte> taken = count <= Rest.Length ? Rest[..(int)count] : throw Refuse.Truncated(form);
        Rest = Rest[taken.Length..];
        return taken;
    }
}
