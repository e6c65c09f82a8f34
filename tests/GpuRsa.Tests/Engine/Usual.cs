using System.Security.Cryptography;

namespace GpuRsa.Tests.Engine;

/// <summary>Short names for the hash and the paddings of tests to which the choice makes no difference.</summary>
internal static class Usual
{
    public static HashAlgorithmName Sha256 => HashAlgorithmName.SHA256;

    public static RSASignaturePadding Pkcs1 => RSASignaturePadding.Pkcs1;

    public static RSASignaturePadding Pss => RSASignaturePadding.Pss;

    public static RSAEncryptionPadding Oaep => RSAEncryptionPadding.OaepSHA256;
}
