using System.Security.Cryptography;
using System.Text;
using GpuRsa.Tests.Engine;
using GpuRsa.Tests.Keys;
using static GpuRsa.Tests.Files.Samples;

namespace GpuRsa.Tests.Files;

/// <summary>Each file here has a true MAC and true tags, so only the rule under test can refuse it.</summary>
public sealed class AgeFormatTests
{
    private static readonly ReferenceFormats Reference = new(Bits);
    private static readonly string Ours = Reference.RsaStanza();
    private static readonly byte[] Text = [.. "text"u8];

    public AgeFormatTests() => SkipUnlessSupported();

    [Theory]
    [InlineData("-> grease\n\n"), InlineData("-> !\"#~ --- ->\nAA\n"), InlineData("-> SSH-RSA a b c\n\n")]
    [InlineData("-> ssh-rsa AAAAAA\nAAAA\n")]
    [InlineData("-> full\nAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA\n\n")]
    public void OtherStanzasArePassedOver(string stanza) => AssertSame(Text, Decrypt(Make(stanza + Ours + stanza)));

    [Theory]
    [InlineData("-> \n\n"), InlineData("->\n\n"), InlineData("->  a\n\n"), InlineData("-> a \n\n")]
    [InlineData("-> a  b\n\n"), InlineData("-> a\tb\n\n")]
    [InlineData("-> é\n\n"), InlineData("-> a\r\n\n"), InlineData("- a\n\n"), InlineData("\n"), InlineData("-> a\n")]
    [InlineData("-> a\nAA\nAA\n")]
    [InlineData("-> a\nAA==\n"), InlineData("-> a\nAB\n"), InlineData("-> a\nA\n"), InlineData("-> a\nAA AA\n")]
    [InlineData("-> a\nAAAA\r\n"), InlineData("-> a\nAA-_\n")]
    [InlineData("-> a\nAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA\n")]
    [InlineData("-> a\nAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA\n")]
    [InlineData("-> ssh-rsa\n\n"), InlineData("-> ssh-rsa a b\n\n"), InlineData("-> scrypt salt 10\n\n")]
    public void AStanzaOutsideTheGrammarIsRefused(string stanza)
    {
        Assert.Equal(EncryptedFileProblem.Damaged, Refusal(Make(stanza + Ours)).Problem);
        Assert.Equal(EncryptedFileProblem.Damaged, Refusal(Make(Ours + stanza)).Problem);
    }

    [Fact]
    public void AHeaderNeedsAStanza() => Assert.Equal(EncryptedFileProblem.Damaged, Refusal(Make("")).Problem);

    [Theory, InlineData(15), InlineData(17)]
    public void AFileKeyOfAnotherLengthFailsLikeBadPadding(int length) =>
        Assert.Equal(
            Refusal(Make(ReferenceFormats.Stanza($"ssh-rsa {Reference.Tag}", Data(96)))).Message,
            Refusal(Make(Reference.RsaStanza(new byte[length]))).Message);

    [Theory]
    [InlineData("-> X25519 a\n\n", "not RSA"), InlineData("-> scrypt a 1\n\n", "passphrase")]
    [InlineData("-> ssh-rsa a\n\n", "a different RSA key")]
    [InlineData("-> ssh-rsa a\n\n-> ssh-rsa b\n\n", "2 different RSA keys")]
    public void AFileForAnotherKeySaysWhomItIsFor(string stanzas, string words)
    {
        EncryptedFileException refusal = Refusal(Make(stanzas));
        Assert.Equal(EncryptedFileProblem.WrongKey, refusal.Problem);
        Assert.Contains(words, refusal.Message, StringComparison.Ordinal);
    }

    // A segment has one chunk at first, and then eight.
    [Theory]
    [InlineData(0), InlineData(1), InlineData(Chunk - 1), InlineData(Chunk), InlineData(Chunk + 1)]
    [InlineData(9 * Chunk - 1), InlineData(9 * Chunk), InlineData(9 * Chunk + 1), InlineData(258 * Chunk)]
    public void PayloadsCrossTheEdgesOfChunksAndSegments(int length)
    {
        byte[] data = Data(length);
        byte[] theirs = ReferenceFormats.Age(Ours, ReferenceFormats.Cut(data, Chunk));
        byte[] ours = Encrypt(data);
        Assert.Equal(theirs.Length, ours.Length);
        AssertSame(data, Decrypt(theirs));
        AssertSame(data, Decrypt(ours, Key, TestEngines.Sequential));
    }

    [Fact]
    public void APayloadMustEndOnceAndNotInAnEmptyChunk()
    {
        byte[] full = Data(Chunk);
        (byte[], bool)[][] payloads =
        [
            [], [(Text, false)], [(full, false)],
            [(full, false), ([], true)], [(full, true), (Text, true)], [(Text, false), (Text, true)],
        ];
        Assert.All(payloads, chunks =>
            Assert.Equal(EncryptedFileProblem.Damaged, Refusal(ReferenceFormats.Age(Ours, chunks)).Problem));
    }

    [Fact]
    public void EachRecipientOpensTheFileAndIsNamedOnce()
    {
        byte[] file = Encrypt(Text, Age, CpuEngine, Key, OtherKey, Key);
        Assert.Equal(2, file.AsSpan().Count("-> ssh-rsa "u8));
        AssertSame(Text, Decrypt(file, Key));
        AssertSame(Text, Decrypt(file, OtherKey));
    }

    [Fact]
    public void AHeaderCostsOnePrivateOperationHoweverOftenItNamesTheKey()
    {
        int operations = 0;
        WatchedBackend backend = new() { Before = job => operations += job.Count };
        using RsaEngine engine = new(backend, TestEngines.Options);
        string stanza = ReferenceFormats.Stanza($"ssh-rsa {Reference.Tag}", new byte[96]);
        byte[] file = Make(string.Concat(Enumerable.Repeat(stanza, 1000)));
        Assert.Throws<EncryptedFileException>(() => Decrypt(file, Key, engine));
        Assert.Equal(1, operations);
    }

    [Fact]
    public void TheHeadersLimitsAreExact()
    {
        static string Many(int count) => string.Concat(Enumerable.Repeat("-> a\n\n", count - 1)) + Ours;
        static string Wide(int length) => $"-> {new string('a', length - 4)}\n\n{Ours}";
        static string Long(int length)
        {
            int room = length - 22 - 48 - Ours.Length - 6, lines = room / 65;
            string body = string.Concat(Enumerable.Repeat(new string('A', 64) + "\n", lines));
            return $"-> a{new string('a', room % 65)}\n{body}\n{Ours}";
        }

        Assert.All([Many(1024), Wide(16 << 10), Long(4 << 20)], stanzas => AssertSame(Text, Decrypt(Make(stanzas))));
        string[] pastLimit = [Many(1025), Wide((16 << 10) + 1), Long((4 << 20) + 1)];
        Assert.All(pastLimit, stanzas => Assert.Equal(EncryptedFileProblem.PastLimit, Refusal(Make(stanzas)).Problem));
    }

    [Theory]
    [InlineData("age-encryption.org/v2\n", EncryptedFileProblem.Unsupported)]
    [InlineData("gpursa-blocks/v2\n", EncryptedFileProblem.Unsupported)]
    [InlineData("", EncryptedFileProblem.NotEncrypted), InlineData("Dear reader,\n", EncryptedFileProblem.NotEncrypted)]
    [InlineData("age-encryption.org/v1\r\n", EncryptedFileProblem.ConvertedAsText)]
    [InlineData("\uFEFFage-encryption.org/v1\n", EncryptedFileProblem.ConvertedAsText)]
    public void AnotherKindOfInputIsNamed(string start, EncryptedFileProblem problem) =>
        Assert.Equal(problem, Refusal(Encoding.UTF8.GetBytes(start)).Problem);

    [Fact]
    public void AKeyTooSmallForTheSchemeIsRefusedBeforeAnythingIsWritten()
    {
        using RsaPrivateKey small = TestKeys.Create(512);
        using MemoryStream output = new();
        Assert.All([Age, Blocks], format => Assert.Throws<CryptographicException>(() =>
            EncryptedFile.Encrypt(CpuEngine, [small.PublicKey], Stream.Null, output, format)));
        Assert.Equal(0, output.Length);
    }

    private static byte[] Make(string stanzas) => ReferenceFormats.Age(stanzas, (Text, true));
}
