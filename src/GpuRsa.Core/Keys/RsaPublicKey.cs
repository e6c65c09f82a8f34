using System.Numerics;
using System.Security.Cryptography;
using System.Text;
using GpuRsa.Buffers;
using GpuRsa.Keys;
using GpuRsa.Keys.Formats;
using GpuRsa.Keys.Lists;

namespace GpuRsa;

/// <summary>An RSA public key: validated, immutable, and safe to share between threads.</summary>
public sealed class RsaPublicKey
{
    private readonly byte[] _modulus, _exponent;
    private byte[]? _sshHash;

    private RsaPublicKey(BigInteger modulus, BigInteger exponent)
    {
        (Modulus, Exponent, KeySize) = (modulus, exponent, (int)modulus.GetBitLength());
        _modulus = modulus.ToByteArray(isUnsigned: true, isBigEndian: true);
        _exponent = exponent.ToByteArray(isUnsigned: true, isBigEndian: true);
    }

    /// <summary>The modulus, n.</summary>
    public BigInteger Modulus { get; }

    /// <summary>The public exponent, e.</summary>
    public BigInteger Exponent { get; }

    /// <summary>The length of the modulus in bits.</summary>
    public int KeySize { get; }

    /// <summary>The length in bytes of the modulus, and so of a ciphertext, a signature or a raw block.</summary>
    public int BlockSize => _modulus.Length;

    /// <summary>
    /// The SHA-256 fingerprint that <c>ssh-keygen -l</c> prints. It is the same whatever form the key came in.
    /// </summary>
    public string Fingerprint => "SHA256:" + Convert.ToBase64String(SshHash).TrimEnd('=');

    /// <summary>
    /// The SHA-256 thumbprint of RFC 7638, in base64url. It is the usual choice for a JSON Web Key's <c>kid</c>.
    /// </summary>
    public string Thumbprint => JsonWebKey.Thumbprint(ToParameters());

    /// <summary>
    /// Whether the modulus is under 256 bytes, so that encrypting or signing with it takes an opt-in.
    /// </summary>
    public bool IsWeak => KeySizeRules.IsWeak(KeySize);

    /// <summary>Big-endian, with no leading zero; so is <see cref="ExponentBytes"/>.</summary>
    internal ReadOnlySpan<byte> ModulusBytes => _modulus;

    internal ReadOnlySpan<byte> ExponentBytes => _exponent;

    /// <summary>What engines have worked out from the modulus.</summary>
    internal TableShelf Tables { get; } = new();

    /// <summary>The hash of the key as SSH sends it, by which the fingerprint and both file formats name it.</summary>
    internal ReadOnlySpan<byte> SshHash => _sshHash ??= SHA256.HashData(SshWire.EncodePublicKey(_modulus, _exponent));

    /// <summary>
    /// Reads and validates a public key, a certificate's key or a private key's public half, finding the form from the
    /// content.
    /// </summary>
    /// <inheritdoc cref="RsaPrivateKey.Load(ReadOnlySpan{byte}, ReadOnlySpan{char})"/>
    public static RsaPublicKey Load(ReadOnlySpan<byte> data, ReadOnlySpan<char> password = default) =>
        From(KeyReader.Read(data, password));

    /// <inheritdoc cref="RsaPrivateKey.Load(ReadOnlySpan{char}, ReadOnlySpan{char})"/>
    public static RsaPublicKey Load(ReadOnlySpan<char> text, ReadOnlySpan<char> password = default) =>
        From(KeyReader.Read(text, password));

    /// <inheritdoc cref="RsaPrivateKey.LoadFile"/>
    public static RsaPublicKey LoadFile(string path, ReadOnlySpan<char> password = default) =>
        From(KeyReader.ReadFile(path, password));

    /// <summary>Validates and copies the modulus and exponent of the framework's key structure.</summary>
    /// <exception cref="RsaKeyException">The numbers do not make a supported key.</exception>
    public static RsaPublicKey FromParameters(RSAParameters parameters)
    {
        (BigInteger modulus, BigInteger exponent) = KeyAlgebra.CheckPublic(parameters);
        return new(modulus, exponent);
    }

    /// <summary>Copies the public key out of the framework's <see cref="RSA"/>.</summary>
    public static RsaPublicKey FromRSA(RSA rsa)
    {
        ArgumentNullException.ThrowIfNull(rsa);
        return FromParameters(rsa.ExportParameters(includePrivateParameters: false));
    }

    /// <summary>A copy of the modulus and exponent.</summary>
    public RSAParameters ToParameters() => new() { Modulus = [.. _modulus], Exponent = [.. _exponent] };

    /// <summary>A copy of the key in the platform's own <see cref="RSA"/>, which the caller disposes of.</summary>
    public RSA ToRSA() => RSA.Create(ToParameters());

    /// <summary>The bytes of a key file.</summary>
    public byte[] Export(PublicKeyFormat format = PublicKeyFormat.SpkiPem) => KeyWriter.Write(ToParameters(), format);

    /// <summary>As <see cref="Export"/>, for every form but DER.</summary>
    public string ExportText(PublicKeyFormat format = PublicKeyFormat.SpkiPem) =>
        format is PublicKeyFormat.SpkiDer or PublicKeyFormat.Pkcs1Der or PublicKeyFormat.PssSha384Der
            ? throw KeyWriter.NotText(nameof(format))
            : Encoding.ASCII.GetString(Export(format));

    private static RsaPublicKey From(KeyEntries entries)
    {
        using (entries)
            return entries.Validate(entries.Only(), entry => From(entry.Key));
    }

    private static RsaPublicKey From(ParsedKey parsed)
    {
        RsaPublicKey key = FromParameters(parsed.Numbers);
        if (parsed.IsPrivate) // Its other numbers show a damaged modulus, under which data would be lost.
            KeyAlgebra.CheckPrivateVarTime(key.Modulus, key.Exponent, parsed.Numbers, out _).Wipe();
        return key;
    }
}
