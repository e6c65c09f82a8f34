using System.Security.Cryptography;
using System.Text;
using GpuRsa.Buffers;
using GpuRsa.Keys;
using GpuRsa.Keys.Formats;
using GpuRsa.Keys.Lists;

namespace GpuRsa;

/// <summary>
/// An RSA private key: validated, immutable, and safe to share between threads. Disposing of it wipes it.
/// </summary>
public sealed partial class RsaPrivateKey : IDisposable
{
    private RsaPrivateKey(PrivateNumbers numbers) => Numbers = numbers;

    /// <summary>The public half, which outlives disposal.</summary>
    public RsaPublicKey PublicKey => Numbers.PublicKey;

    internal PrivateNumbers Numbers { get; }

    /// <summary>
    /// Reads and validates a key, finding its form from its content: PEM, DER, PFX, OpenSSH, PuTTY, JWK, XML, CAPI or
    /// CNG.
    /// </summary>
    /// <param name="data">The bytes of a key file, up to 1 MB.</param>
    /// <param name="password">Opens an encrypted key. It is ignored for any other.</param>
    /// <exception cref="RsaKeyException">The key was refused.</exception>
    public static RsaPrivateKey Load(ReadOnlySpan<byte> data, ReadOnlySpan<char> password = default) =>
        From(KeyReader.Read(data, password));

    /// <summary>
    /// Reads and validates a key in any text form, even one that was quoted, escaped or indented when it was pasted.
    /// </summary>
    /// <param name="text">The key itself, not a path.</param>
    /// <param name="password">Opens an encrypted key. It is ignored for any other.</param>
    /// <exception cref="RsaKeyException">The key was refused.</exception>
    public static RsaPrivateKey Load(ReadOnlySpan<char> text, ReadOnlySpan<char> password = default) =>
        From(KeyReader.Read(text, password));

    /// <summary>Reads and validates a key file, finding its form from its content and not from its name.</summary>
    /// <param name="path">A file or pipe of up to 1 MB.</param>
    /// <param name="password">Opens an encrypted key. It is ignored for any other.</param>
    /// <exception cref="RsaKeyException">The key was refused.</exception>
    /// <exception cref="IOException">The file could not be read.</exception>
    /// <exception cref="UnauthorizedAccessException">The file may not be read, or is a folder.</exception>
    public static RsaPrivateKey LoadFile(string path, ReadOnlySpan<char> password = default) =>
        From(KeyReader.ReadFile(path, password));

    /// <summary>
    /// Validates and copies the framework's key structure. The modulus and both exponents are enough: the rest can be
    /// worked out.
    /// </summary>
    /// <exception cref="RsaKeyException">The numbers do not make a supported key.</exception>
    public static RsaPrivateKey FromParameters(RSAParameters parameters)
    {
        RsaPublicKey publicKey = RsaPublicKey.FromParameters(parameters);
        if (!parameters.IsPrivate())
            throw new RsaKeyException(RsaKeyProblem.NotPrivate, "This is a public key, and a private key is needed.");
        RSAParameters secrets =
            KeyAlgebra.CheckPrivateVarTime(publicKey.Modulus, publicKey.Exponent, parameters, out int primeBits);
        PrivateNumbers numbers = new(publicKey, secrets, primeBits);
        secrets.Wipe();
        return new(numbers);
    }

    /// <summary>Copies a key out of the framework's <see cref="RSA"/>, which must allow its export.</summary>
    /// <exception cref="CryptographicException">It holds no private key, or will not give it up.</exception>
    public static RsaPrivateKey FromRSA(RSA rsa)
    {
        ArgumentNullException.ThrowIfNull(rsa);
        try
        {
            return From(new ParsedKey(rsa.ExportParameters(includePrivateParameters: true), nameof(RSA)));
        }
        catch (CryptographicException e) when (e is not RsaKeyException && OperatingSystem.IsWindows())
        {
            // Windows lets the exportable key of a certificate out only under a password.
            const string Password = "transfer";
            PbeParameters cheapest = new(PbeEncryptionAlgorithm.Aes256Cbc, HashAlgorithmName.SHA256, iterationCount: 1);
            using WipedBytes locked = new(rsa.ExportEncryptedPkcs8PrivateKey(Password, cheapest));
            return Load(locked.Bytes, Password);
        }
    }

    /// <summary>A copy of the numbers, at the widths that the framework expects. The caller wipes it.</summary>
    public RSAParameters ToParameters()
    {
        static byte[] Widen(ReadOnlySpan<byte> number, int width)
        {
            byte[] wide = new byte[width];
            number.CopyTo(wide.AsSpan(width - number.Length));
            return wide;
        }

        using Lifetime.Lease lease = Numbers.Lifetime.Enter();
        int half = Math.Max(Numbers.PrimeLength, (PublicKey.BlockSize + 1) / 2);
        return PublicKey.ToParameters() with
        {
            D = Numbers.D.ToArray(),
            P = Widen(Numbers.P, half),
            Q = Widen(Numbers.Q, half),
            DP = Widen(Numbers.DP, half),
            DQ = Widen(Numbers.DQ, half),
            InverseQ = Widen(Numbers.InverseQ, half),
        };
    }

    /// <summary>A copy of the key in the platform's own <see cref="RSA"/>, which the caller disposes of.</summary>
    public RSA ToRSA()
    {
        using ParsedKey copy = new(ToParameters(), nameof(RSA));
        return RSA.Create(copy.Numbers);
    }

    /// <summary>The bytes of a key file, which the caller should wipe.</summary>
    /// <param name="format">The form to write.</param>
    /// <param name="password">
    /// Encrypts PKCS #8, with AES-256-CBC and 600,000 iterations of PBKDF2-SHA-256. Other forms refuse one.
    /// </param>
    public byte[] Export(PrivateKeyFormat format = PrivateKeyFormat.Pkcs8Pem, ReadOnlySpan<char> password = default)
    {
        using ParsedKey copy = new(ToParameters(), nameof(RSA));
        return KeyWriter.Write(copy.Numbers, format, password);
    }

    /// <summary>As <see cref="Export"/>, for every form but DER. A string cannot be wiped.</summary>
    public string ExportText(PrivateKeyFormat format = PrivateKeyFormat.Pkcs8Pem, ReadOnlySpan<char> password = default)
    {
        if (format is PrivateKeyFormat.Pkcs8Der or PrivateKeyFormat.Pkcs1Der)
            throw KeyWriter.NotText(nameof(format));
        using WipedBytes text = new(Export(format, password));
        return Encoding.ASCII.GetString(text.Bytes);
    }

    /// <summary>Wipes the key and every engine's tables for it, as soon as the calls that use it have ended.</summary>
    public void Dispose() => Numbers.Lifetime.End();

    private static RsaPrivateKey From(KeyEntries entries)
    {
        using (entries)
            return entries.Validate(entries.PrivateOrOnly(), entry => FromParameters(entry.Key.Numbers));
    }

    private static RsaPrivateKey From(ParsedKey parsed)
    {
        using (parsed)
            return FromParameters(parsed.Numbers);
    }
}
