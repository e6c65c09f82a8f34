using System.Numerics;
using System.Security.Cryptography;

namespace GpuRsa.Tests.Keys;

/// <summary>
/// Two of <see cref="TestKeys"/> as files. Those under written/ are the 2048-bit key as the first release wrote it, and
/// must open for ever. Those under foreign/ are the 1024-bit key as OpenSSL, ssh-keygen and PuTTYgen wrote it.
/// </summary>
internal static class KeyFixtures
{
    public const string Password = "pässword";

    private static readonly string Folder = Path.Join(AppContext.BaseDirectory, "Fixtures", "Keys");

    public static IEnumerable<string> Names =>
        Directory.GetFiles(Folder, "*", SearchOption.AllDirectories)
            .Select(path => Path.GetRelativePath(Folder, path).Replace('\\', '/'))
            .Order();

    public static string PathOf(string name) => Path.Join(Folder, name);

    public static byte[] Bytes(string name) => File.ReadAllBytes(PathOf(name));

    public static string Text(string name) => File.ReadAllText(PathOf(name));

    public static int Bits(string name) => name.StartsWith("written/", StringComparison.Ordinal) ? 2048 : 1024;

    public static RsaKeyProblem Refusal(byte[] data, string password = Password) =>
        ProblemOf(() => RsaKeyFile.Load(data, password));

    public static RsaKeyProblem ProblemOf(Func<object> load) => Assert.Throws<RsaKeyException>(load).Problem;

    public static void AssertSame(RSAParameters expected, RSAParameters actual) =>
        Assert.Equal(Numbers(expected), Numbers(actual));

    /// <summary>In the order of PKCS #1.</summary>
    public static IEnumerable<BigInteger> Numbers(RSAParameters key)
    {
        byte[][] numbers = [key.Modulus, key.Exponent, key.D, key.P, key.Q, key.DP, key.DQ, key.InverseQ];
        return numbers.Select(number => TestKeys.Number(number));
    }
}
