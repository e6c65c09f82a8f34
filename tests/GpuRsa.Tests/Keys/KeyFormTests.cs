using System.Numerics;
using System.Text;

namespace GpuRsa.Tests.Keys;

/// <summary>
/// Keys as another implementation saved them and as people paste them, from the folder that GPURSA_KEY_FORMS names.
/// </summary>
public sealed class KeyFormTests
{
    private static readonly string Folder =
        Environment.GetEnvironmentVariable("GPURSA_KEY_FORMS") is { Length: > 0 } folder ? folder : null;

    public static IEnumerable<TheoryDataRow<string>> Files => Folder is null
        ? [new("") { Skip = "GPURSA_KEY_FORMS does not name the key forms." }]
        : Manifest().Select(row => new TheoryDataRow<string>(row[0]));

    /// <summary>The columns are file, expectation, password, modulus, words of the cause, and a note.</summary>
    internal static string[][] Manifest() =>
        Folder is null ? [] : [.. File.ReadLines(PathOf("manifest.tsv")).Skip(1).Select(line => line.Split('\t'))];

    internal static string PathOf(string file) => Path.Join(Folder, file);

    [Theory, MemberData(nameof(Files))]
    public void LoadsOrNamesTheCause(string file)
    {
        string[] row = Manifest().Single(row => row[0] == file);
        (string path, string expected, string password) = (PathOf(file), row[1], row[2]);
        if (expected == "refuse")
        {
            RsaKeyException refusal = Assert.Throws<RsaKeyException>(() => RsaKeyFile.LoadFile(path, password));
            Assert.Matches(row[4], refusal.Message.ToLowerInvariant());
            Assert.Throws<RsaKeyException>(() => RsaPublicKey.LoadFile(path, password));
            return;
        }

        BigInteger modulus = TestKeys.Number(Convert.FromHexString(row[3].Length % 2 == 0 ? row[3] : "0" + row[3]));
        using RsaKeyFile loaded = RsaKeyFile.LoadFile(path, password);
        Assert.Equal((expected, modulus), (loaded.PrivateKey is null ? "public" : "private", loaded.PublicKey.Modulus));
        if (loaded.PrivateKey is null)
            Assert.Equal(RsaKeyProblem.NotPrivate, KeyFixtures.ProblemOf(() => RsaPrivateKey.LoadFile(path)));

        byte[] bytes = File.ReadAllBytes(path);
        if (System.Text.Unicode.Utf8.IsValid(bytes))
            Assert.Equal(modulus, RsaPublicKey.Load(Encoding.UTF8.GetString(bytes), password).Modulus);
    }
}
