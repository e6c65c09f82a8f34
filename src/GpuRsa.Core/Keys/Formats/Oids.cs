using System.Security.Cryptography;

namespace GpuRsa.Keys.Formats;

/// <summary>The object identifiers that key files use.</summary>
internal static class Oids
{
    public const string Rsa = "1.2.840.113549.1.1.1", RsaOaep = "1.2.840.113549.1.1.7";
    public const string RsaPss = "1.2.840.113549.1.1.10";
    public const string Pbkdf2 = "1.2.840.113549.1.5.12", Pbes2 = "1.2.840.113549.1.5.13";
    public const string Pbmac1 = "1.2.840.113549.1.5.14";
    public const string Mgf1 = "1.2.840.113549.1.1.8", Sha384 = "2.16.840.1.101.3.4.2.2";
    public const string Data = "1.2.840.113549.1.7.1", SignedData = "1.2.840.113549.1.7.2";
    public const string EncryptedData = "1.2.840.113549.1.7.6";
    public const string KeyBag = "1.2.840.113549.1.12.10.1.1", ShroudedKeyBag = "1.2.840.113549.1.12.10.1.2";
    public const string CertificateBag = "1.2.840.113549.1.12.10.1.3", SafeContentsBag = "1.2.840.113549.1.12.10.1.6";
    public const string X509 = "1.2.840.113549.1.9.22.1", BasicConstraints = "2.5.29.19";
    public const string Aes128 = "2.16.840.1.101.3.4.1.2", Aes192 = "2.16.840.1.101.3.4.1.22";
    public const string Aes256 = "2.16.840.1.101.3.4.1.42";
    public const string TripleDes = "1.2.840.113549.3.7", Des = "1.3.14.3.2.7", Rc2 = "1.2.840.113549.3.2";

    public static bool IsCbcCipher(string cipher) => cipher is Aes128 or Aes192 or Aes256 or TripleDes or Des or Rc2;

    public static HashAlgorithmName? HashOfHmac(string function) => function switch
    {
        "1.2.840.113549.2.7" => HashAlgorithmName.SHA1,
        "1.2.840.113549.2.9" => HashAlgorithmName.SHA256,
        "1.2.840.113549.2.10" => HashAlgorithmName.SHA384,
        "1.2.840.113549.2.11" => HashAlgorithmName.SHA512,
        _ => null,
    };

    /// <summary>
    /// The schemes from before PBES2, each of which has one identifier for its cipher and its password hash together.
    /// Those of PBES1 name the hash for PBKDF1. Those of PKCS #12 have a derivation of their own, and so null.
    /// </summary>
    public static (string Cipher, int KeyLength, HashAlgorithmName? Pbkdf1)? LegacyScheme(string oid) => oid switch
    {
        "1.2.840.113549.1.5.3" => (Des, 8, HashAlgorithmName.MD5),
        "1.2.840.113549.1.5.6" => (Rc2, 8, HashAlgorithmName.MD5),
        "1.2.840.113549.1.5.10" => (Des, 8, HashAlgorithmName.SHA1),
        "1.2.840.113549.1.5.11" => (Rc2, 8, HashAlgorithmName.SHA1),
        "1.2.840.113549.1.12.1.3" => (TripleDes, 24, null),
        "1.2.840.113549.1.12.1.4" => (TripleDes, 16, null),
        "1.2.840.113549.1.12.1.5" => (Rc2, 16, null),
        "1.2.840.113549.1.12.1.6" => (Rc2, 5, null),
        _ => null,
    };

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
