using System.Globalization;
using System.Text;
using CsCheck;
using GpuRsa.Tests.Engine;
using static GpuRsa.Tests.Files.Samples;

namespace GpuRsa.Tests.Files;

public sealed class HostileFileTests
{
    private static readonly int Mutations =
        int.Parse(Environment.GetEnvironmentVariable("GPURSA_MUTATIONS") ?? "3000", CultureInfo.InvariantCulture);

    private static readonly Gen<byte> Telling =
        Gen.OneOf<byte>([.. "\0\x01\x60\x7F\n\r\t ->=+/A9"u8, (byte)0x80, (byte)0xFF]);

    private static readonly byte[] Plaintext = Data(40);

    public static MatrixTheoryData<FileScheme, bool> Formats => new([FileScheme.Age, FileScheme.Blocks], [false, true]);

    [Theory, MemberData(nameof(Formats))]
    public void EveryChangedByteAndEveryCutIsRefused(FileScheme scheme, bool armored)
    {
        byte[] file = Encrypt(Plaintext, new(scheme, armored));
        for (int at = 0; at < file.Length - (armored ? 1 : 0); at++) // Armor's last line end is only white space.
        {
            byte[][] changed = [file.Flipped(at, 0x01), file.Flipped(at, 0x20), file.Flipped(at, 0x80)];
            changed = Array.FindAll(changed, mutant => Meaning(mutant, armored) != Meaning(file, armored));
            Assert.NotEmpty(changed);
            Assert.All(changed, mutant => Refusal(mutant));
            Refusal(file[..at]);
        }
        Refusal([.. file, 0]);
    }

    [Theory, MemberData(nameof(Formats))]
    public void AMutantIsRefusedInOneLineOrDiffersOnlyInArmorsWhiteSpace(FileScheme scheme, bool armored)
    {
        SkipUnlessSupported(scheme);
        ReferenceFormats reference = new(Bits);
        byte[] file = scheme == FileScheme.Age && !armored
            ? ReferenceFormats.Age(
                ReferenceFormats.Stanza("other a b", Data(96)) + reference.RsaStanza(), (Plaintext, true))
            : Encrypt(Plaintext, new(scheme, armored));

        Gen<(int Kind, int At, int From, int Length, byte Value)[]> edits =
            Gen.Select(Gen.Int[0, 4], Gen.Int[0, 9999], Gen.Int[0, 9999], Gen.Int[1, 100], Gen.OneOf(Telling, Gen.Byte))
                .Array[1, 4];
        PCG random = new(stream: 1, seed: 6);
        for (int i = 0; i < Mutations; i++)
        {
            byte[] mutant = edits.Generate(random, null, out _).Aggregate(file, Edit);
            try
            {
                AssertSame(Plaintext, Decrypt(mutant, Key, TestEngines.Sequential));
                Assert.Equal(Meaning(file, armored), Meaning(mutant, armored));
            }
            catch (EncryptedFileException refusal)
            {
                Assert.Matches(@"^[A-Z][ -~]+\.$", refusal.Message);
            }
        }
    }

    [Fact]
    public void DroppedMovedAddedAndForeignBlocksAreRefused()
    {
        byte[] file = Encrypt(Data(120), Blocks), other = Encrypt(Data(120), Blocks);
        byte[] header = file[..147];
        byte[][] blocks = [.. file[147..].Chunk(96), .. other[147..].Chunk(96)];
        byte[] Arranged(int[] order) => [.. header, .. order.SelectMany(index => blocks[index])];

        AssertSame(Data(120), Decrypt(Arranged([0, 1, 2, 3])));
        int[][] orders =
        [
            [], [0, 1, 2], [1, 2, 3], [0, 2, 3], [3], // Dropped.
            [1, 0, 2, 3], [0, 1, 1, 2, 3], [0, 1, 2, 3, 3], // Moved or repeated.
            [0, 5, 2, 3], [0, 1, 2, 7], [4, 5, 6, 7], // From the other file.
        ];
        Assert.All(orders, order => Assert.Equal(EncryptedFileProblem.Damaged, Refusal(Arranged(order)).Problem));
    }

    [Fact]
    public void BlocksWithTrueLabelsButWrongLengthsAreRefused()
    {
        ReferenceFormats reference = new(Bits);
        Refusal(reference.Blocks([(Data(29), false), (Data(1), true)]));
        Refusal(reference.Blocks([(Data(30), false), ([], true)]));
        Refusal(reference.Blocks([(Data(30), true)], secretLength: 23));

        // The first segment has 1,024 blocks, so this empty one is alone in its segment.
        Refusal(reference.Blocks([.. Enumerable.Repeat((Data(30), false), 1024), ([], true)]));
    }

    [Fact]
    public void ABlocksFileCutBetweenBatchesIsRefused() => Refusal(Encrypt(Data(1025 * 30), Blocks)[..^96]);

    [Theory]
    [InlineData("", " "), InlineData("", "\0"), InlineData("age-encryption.org/", "v")]
    [InlineData("gpursa-blocks/v1\n", "\xFF")]
    [InlineData("age-encryption.org/v1\n", "-> a\n\n"), InlineData("age-encryption.org/v1\n-> ", "a ")]
    [InlineData("age-encryption.org/v1\n-> a\n", "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA\n")]
    [InlineData("-----BEGIN AGE ENCRYPTED FILE-----\n", "A"), InlineData("-----BEGIN AGE ENCRYPTED FILE-----\n", " \n")]
    [InlineData("-----BEGIN AGE ENCRYPTED FILE-----\n-----END AGE ENCRYPTED FILE-----", "\n")]
    public void AnEndlessHeaderIsRefusedInLittleMemory(string start, string repeated)
    {
        using EndlessStream input = new(Encoding.Latin1.GetBytes(start), Encoding.Latin1.GetBytes(repeated));
        long before = GC.GetAllocatedBytesForCurrentThread();
        Assert.Throws<EncryptedFileException>(() => EncryptedFile.Open(input));
        Assert.InRange(GC.GetAllocatedBytesForCurrentThread() - before, 0, 32 << 20);
        Assert.InRange(input.BytesRead, 0, 5 << 20);
    }

    private static string Meaning(byte[] bytes, bool armored) =>
        armored
            ? string.Concat(Encoding.Latin1.GetString(bytes).Split([.. " \t\r\n\v\f\xA0>|="]))
            : Convert.ToHexString(bytes);

    private static byte[] Edit(byte[] bytes, (int Kind, int At, int From, int Length, byte Value) edit)
    {
        int at = edit.At % (bytes.Length + 1), from = edit.From % (bytes.Length + 1);
        byte[] After(int skipped) => bytes[Math.Min(at + skipped, bytes.Length)..];
        return edit.Kind switch
        {
            0 => [.. bytes[..at], edit.Value, .. After(1)],
            1 => [.. bytes[..at], edit.Value, .. After(0)],
            2 => [.. bytes[..at], .. After(1)],
            3 => [.. bytes[..at], .. After(edit.Length)],
            _ => [.. bytes[..at], .. bytes[from..Math.Min(from + edit.Length, bytes.Length)], .. After(0)],
        };
    }
}
