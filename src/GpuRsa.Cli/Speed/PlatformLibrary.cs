using System.Security.Cryptography;

namespace GpuRsa.Cli.Speed;

/// <summary>The library behind .NET's own RSA class, which every rate is compared with.</summary>
internal static class PlatformLibrary
{
    public static string Name =>
        OperatingSystem.IsLinux() ? OpenSslName(SafeEvpPKeyHandle.OpenSslVersion) : "the operating system's RSA";

    /// <summary>OpenSSL packs its version as the hex digits MNN00PP0: major, minor and patch.</summary>
    private static string OpenSslName(long version)
    {
        long major = version >> 28;
        long minor = (version >> 20) & 0xff;
        long patch = (version >> 4) & 0xff;
        return $"OpenSSL {major}.{minor}.{patch}";
    }
}
