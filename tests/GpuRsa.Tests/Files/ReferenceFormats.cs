using System.Buffers.Binary;
using System.Collections.Concurrent;
using System.Security.Cryptography;
using System.Text;
using GpuRsa.Tests.Keys;
using Org.BouncyCastle.Crypto;
using Org.BouncyCastle.Crypto.Digests;
using Org.BouncyCastle.Crypto.Encodings;
using Org.BouncyCastle.Crypto.Engines;
using Org.BouncyCastle.Crypto.Parameters;
using Org.BouncyCastle.Crypto.Utilities;
using Org.BouncyCastle.Security;

namespace GpuRsa.Tests.Files;

/// <summary>
/// Both formats as docs/file-formats.md gives them, on BouncyCastle's RSA. The writers can break the rules and still
/// authenticate.
/// </summary>
internal sealed class ReferenceFormats(int bits)
{
    public static readonly byte[] FileKey = [.. "sixteen byte key"u8];

    private static readonly byte[] BlocksName = [.. "gpursa-blocks/v1"u8];

    // BouncyCastle tests each new modulus for primality, which is slow.
    private static readonly ConcurrentDictionary<int, Lazy<RsaKeyParameters>> PublicKeys = new();

    private readonly RsaKeyParameters _public =
        PublicKeys.GetOrAdd(bits, size => new(() => DotNetUtilities.GetRsaPublicKey(TestKeys.Parameters(size)))).Value;
    private readonly Lazy<AsymmetricKeyParameter> _private =
        new(() => DotNetUtilities.GetRsaKeyPair(TestKeys.Parameters(bits)).Private);

    public int BlockSize => (bits + 7) / 8;

    public int Width => BlockSize - 66;

    public int BlocksHeaderLength => 51 + BlockSize;

    public string Tag => Base64(Name[..4]);

    private byte[] Name => SHA256.HashData(OpenSshPublicKeyUtilities.EncodePublicKey(_public));

    public static string Base64(byte[] bytes) => Convert.ToBase64String(bytes).TrimEnd('=');

    public static string Stanza(string arguments, byte[] body) =>
        $"-> {arguments}\n"
        + string.Concat(Base64(body).Chunk(64).Select(line => new string(line) + "\n"))
        + (body.Length % 48 == 0 ? "\n" : "");

    /// <summary>An age file with a true MAC over any text, and a true tag on each chunk.</summary>
    public static byte[] Age(string stanzas, params (byte[] Plaintext, bool IsLast)[] chunks)
    {
        byte[] covered = Encoding.Latin1.GetBytes($"age-encryption.org/v1\n{stanzas}---"), salt = new byte[16];
        byte[] macKey = HKDF.DeriveKey(HashAlgorithmName.SHA256, FileKey, 32, [], [.. "header"u8]);
        byte[] mac = HMACSHA256.HashData(macKey, covered);
        List<byte> file = [.. covered, .. Encoding.ASCII.GetBytes($" {Base64(mac)}\n"), .. salt];
        byte[] key = HKDF.DeriveKey(HashAlgorithmName.SHA256, FileKey, 32, salt, [.. "payload"u8]);
        foreach ((int index, (byte[] plaintext, bool isLast)) in chunks.Index())
            file.AddRange(Seal(key, [0, 0, 0, .. Position(index, isLast)], plaintext));
        return [.. file];
    }

    /// <summary>BouncyCastle's ChaCha20-Poly1305, which every system has.</summary>
    private static byte[] Seal(byte[] key, byte[] nonce, byte[] plaintext)
    {
        Org.BouncyCastle.Crypto.Modes.ChaCha20Poly1305 cipher = new();
        cipher.Init(forEncryption: true, new AeadParameters(new KeyParameter(key), macSize: 128, nonce));
        byte[] boxed = new byte[plaintext.Length + 16];
        cipher.DoFinal(boxed, cipher.ProcessBytes(plaintext, 0, plaintext.Length, boxed, 0));
        return boxed;
    }

    public static (byte[] Plaintext, bool IsLast)[] Cut(byte[] plaintext, int width) =>
        plaintext is []
            ? [([], true)]
            : [.. plaintext.Chunk(width).Select((piece, index) => (piece, (index + 1) * width >= plaintext.Length))];

    public string RsaStanza(byte[] fileKey = null) =>
        Stanza($"ssh-rsa {Tag}", Oaep(encrypt: true, [.. "age-encryption.org/v1/ssh-rsa"u8], fileKey ?? FileKey));

    public byte[] Blocks((byte[] Plaintext, bool IsLast)[] pieces, int secretLength = 24)
    {
        byte[] secret = RandomNumberGenerator.GetBytes(secretLength);
        byte[] wrapped = Oaep(encrypt: true, BlocksName, secret);
        byte[] header = [.. BlocksName, (byte)'\n', (byte)(BlockSize >> 8), (byte)BlockSize, .. Name, .. wrapped];
        byte[] Block((byte[] Plaintext, bool IsLast) piece, int index) =>
            Oaep(encrypt: true, Label(header, secret, index, piece.IsLast), piece.Plaintext);
        return [.. header, .. pieces.SelectMany(Block)];
    }

    public byte[] OpenBlocks(byte[] file)
    {
        byte[] header = file[..BlocksHeaderLength], secret = Oaep(encrypt: false, BlocksName, header[51..]);
        Assert.Equal([.. BlocksName, (byte)'\n', (byte)(BlockSize >> 8), (byte)BlockSize, .. Name], header[..51]);
        Assert.Equal(24, secret.Length);
        byte[][] blocks = [.. file[header.Length..].Chunk(BlockSize)];
        byte[] Open(byte[] block, int index) =>
            Oaep(encrypt: false, Label(header, secret, index, isLast: index == blocks.Length - 1), block);
        return [.. blocks.SelectMany(Open)];
    }

    private static byte[] Label(byte[] header, byte[] secret, int index, bool isLast) =>
        [.. BlocksName, .. SHA256.HashData(header), .. secret, .. Position(index, isLast)];

    private static byte[] Position(int index, bool isLast)
    {
        byte[] position = [0, 0, 0, 0, 0, 0, 0, 0, isLast ? (byte)1 : (byte)0];
        BinaryPrimitives.WriteInt64BigEndian(position, index);
        return position;
    }

    private byte[] Oaep(bool encrypt, byte[] label, byte[] input)
    {
        OaepEncoding oaep = new(new RsaBlindedEngine(), new Sha256Digest(), new Sha256Digest(), label);
        oaep.Init(encrypt, encrypt ? _public : _private.Value);
        return oaep.ProcessBlock(input, 0, input.Length);
    }
}
