namespace GpuRsa.Keys.Formats;

/// <summary>The object identifiers that key files use.</summary>
internal static class Oids
{
    public const string Rsa = "1.2.840.113549.1.1.1", RsaOaep = "1.2.840.113549.1.1.7", RsaPss = "1.2.840.113549.1.1.10";
    public const string Pbkdf2 = "1.2.840.113549.1.5.12", Pbes2 = "1.2.840.113549.1.5.13", Pbmac1 = "1.2.840.113549.1.5.14";
    public const string Data = "1.2.840.113549.1.7.1", EncryptedData = "1.2.840.113549.1.7.6";

    /// <summary>AES-128, AES-192, AES-256, 3DES, DES or RC2.</summary>
    public static bool IsCbcCipher(string cipher) => cipher
        is "2.16.840.1.101.3.4.1.2" or "2.16.840.1.101.3.4.1.22" or "2.16.840.1.101.3.4.1.42"
        or "1.2.840.113549.3.7" or "1.3.14.3.2.7" or "1.2.840.113549.3.2";

    /// <summary>With SHA-1, SHA-256, SHA-384 or SHA-512.</summary>
    public static bool IsHmac(string function) => function is "1.2.840.113549.2.7" or "1.2.840.113549.2.9" or "1.2.840.113549.2.10" or "1.2.840.113549.2.11";

    /// <summary>Those of PBES1 that use MD5 or SHA-1, and those of PKCS #12 that use a block cipher.</summary>
    public static bool IsLegacyScheme(string scheme) => scheme
        is "1.2.840.113549.1.5.3" or "1.2.840.113549.1.5.6" or "1.2.840.113549.1.5.10" or "1.2.840.113549.1.5.11"
        or "1.2.840.113549.1.12.1.3" or "1.2.840.113549.1.12.1.4" or "1.2.840.113549.1.12.1.5" or "1.2.840.113549.1.12.1.6";

    public static void RequireRsa(string algorithm)
    {
        if (algorithm is Rsa or RsaOaep or RsaPss)
            return;
        throw Refuse.NotRsa(algorithm switch
        {
            "1.2.840.10045.2.1" => "EC",
            "1.2.840.10040.4.1" => "DSA",
            "1.3.101.110" => "X25519",
            "1.3.101.111" => "X448",
            "1.3.101.112" => "Ed25519",
            "1.3.101.113" => "Ed448",
            _ => "",
        });
    }
}
