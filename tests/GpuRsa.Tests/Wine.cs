using System.Runtime.InteropServices;

namespace GpuRsa.Tests;

/// <summary>Wine stands in for Windows in .ci/foreign. A test that meets a gap in Wine skips, and names it.</summary>
internal static class Wine
{
    private static readonly bool IsRunning =
        OperatingSystem.IsWindows()
        && NativeLibrary.TryGetExport(NativeLibrary.Load("ntdll"), "wine_get_version", out _);

    public static void SkipForPbkdf2() => Skip("Wine's PBKDF2 refuses the framework's call.");

    public static void SkipForPlatformRsa() => Skip("Wine's own RSA lacks a padding that this compares with.");

    public static void Skip(string reason) => Assert.SkipWhen(IsRunning, reason);
}
