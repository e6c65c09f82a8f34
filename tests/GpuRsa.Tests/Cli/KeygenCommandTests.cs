using System.Security.Cryptography;

namespace GpuRsa.Tests.Cli;

public sealed class KeygenCommandTests : IDisposable
{
    private static readonly string[] Small = ["keygen", "--bits", "512", "--allow-weak-key"];
    private readonly Sandbox _box = new();

    public void Dispose() => _box.Dispose();

    [Fact]
    public void TheDefaultPairSuitsOpenSslAndAge()
    {
        _box.Run("keygen", "-o", "key.pem").Succeeds();
        Assert.Equal(["key.pem", "key.pem.pub"], _box.Files());
        _box.AssertOwnerOnly("key.pem");
        Outcome described = _box.RunPeer("openssl", "pkey", "-in", "key.pem", "-check", "-text", "-noout");
        Assert.Contains("(3072 bit, 2 primes)", described.Succeeds().Text);
        _box.Write("note", "hello");
        _box.RunPeer("age", "-R", "key.pem.pub", "-o", "note.age", "note").Succeeds();
        Assert.Equal("hello", _box.RunPeer("age", "-d", "-i", "key.pem", "note.age").Succeeds().Text);
    }

    [Theory, InlineData("key.pem", "key-{0}.pem"), InlineData("id_rsa", "id_rsa-{0}"), InlineData(".key", ".key-{0}")]
    public void CountNumbersDistinctPairs(string name, string pattern)
    {
        _box.Run([.. Small, "--count", "3", "-o", name]).Succeeds();
        string[] names = [.. Enumerable.Range(1, 3).Select(number => string.Format(null, pattern, number))];
        Assert.Equal(names.SelectMany(key => (string[])[key, key + ".pub"]), _box.Files());
        Assert.All(names, key => Assert.Equal(Modulus(key), Modulus(key + ".pub")));
        Assert.Distinct(names.Select(Modulus));
    }

    [Fact]
    public void WithNoFileThePrivateKeyGoesToStandardOutputUnderItsPassphrase()
    {
        Wine.SkipForPbkdf2();
        _box.Write("pass", "secret\r\n");
        using RSA platform = RSA.Create();
        platform.ImportFromEncryptedPem(_box.Run([.. Small, "--password-file", "pass"]).Succeeds().Text, "secret");
        Assert.Equal(512, platform.KeySize);
        Assert.Equal(["pass"], _box.Files());
    }

    [Theory]
    [InlineData("k-1.pub", "k-1"), InlineData("k-1", "k-1.pub"), InlineData("k-2", "here/k-1")]
    public void TwoNamesOfOneFileAreRefused(string link, string target)
    {
        Assert.SkipWhen(OperatingSystem.IsWindows(), "Links need a privilege there.");
        Directory.CreateSymbolicLink(_box["here"], ".");
        File.CreateSymbolicLink(_box[link], target);
        _box.Run([.. Small, "--count", "2", "-o", "k", "--force"]).Fails("lead to the same file");
        Assert.Equal(2, Directory.GetFileSystemEntries(_box["."]).Length);
    }

    [Fact]
    public void OneFileInTheWayStopsEveryKeyUntilForced()
    {
        _box.Write("key-2.pem.pub", "mine");
        _box.Run([.. Small, "--count", "3", "-o", "key.pem"]).Fails("'key-2.pem.pub': it already exists");
        Assert.Equal("mine", File.ReadAllText(_box[Assert.Single(_box.Files())]));
        _box.Run([.. Small, "--count", "3", "-o", "key.pem", "--force"]).Succeeds();
        Assert.Equal(Modulus("key-2.pem"), Modulus("key-2.pem.pub"));
    }

    [Theory]
    [InlineData("--bits 1024 -o key.pem", "--allow-weak-key", 1)]
    [InlineData("--bits 16384 -o absent/key.pem", "no such folder", 1)]
    [InlineData("--count 2 -o .", "folder", 1), InlineData("--bits 16385 -o key.pem", "512 to 16384", 2)]
    [InlineData("--count 0 -o key.pem", "1 to 1000000", 2), InlineData("--count 2", "-o", 2)]
    public void RefusalsComeFirstAndWriteNothing(string arguments, string words, int exitCode)
    {
        _box.Run(["keygen", .. arguments.Split(' ')]).Fails(words, exitCode);
        Assert.Empty(_box.Files());
    }

    private System.Numerics.BigInteger Modulus(string name) => RsaPublicKey.LoadFile(_box[name]).Modulus;
}
