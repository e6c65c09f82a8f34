using System.Buffers.Text;
using System.Security.Cryptography;
using System.Text;
using System.Text.Json;
using GpuRsa.Tests.Cli;
using GpuRsa.Tests.Engine;
using GpuRsa.Tests.Keys;
using static GpuRsa.Tests.Engine.Usual;
using static GpuRsa.Tests.Files.Samples;

namespace GpuRsa.Tests.Files;

/// <summary>The signatures here are the platform's. PKCS #1 v1.5 makes them the same on every run.</summary>
public sealed class SignatureFileTests
{
    private static readonly RSA Signer = TestKeys.Platform(1024);

    // In hex, the signer's signatures are as long as those of the first of these are in binary.
    private static readonly RsaPublicKey[] Keys = [TestKeys.Create(2048).PublicKey, Key.PublicKey, OtherKey.PublicKey];

    private static readonly Dictionary<string, Func<byte[], byte[]>> Forms = new()
    {
        ["binary"] = bytes => bytes,
        ["binary and a line end"] = bytes => [.. bytes, .. "\r\n"u8],
        ["base64"] = bytes => Text(Convert.ToBase64String(bytes) + "\n"),
        ["base64 in lines"] = bytes => Text(Convert.ToBase64String(bytes, Base64FormattingOptions.InsertLineBreaks)),
        ["under a label"] = bytes =>
            Text("Signature:\n# of note\n" + Convert.ToBase64String(bytes, Base64FormattingOptions.InsertLineBreaks)),
        ["in a mail"] = bytes =>
            Text($"Here it is:\n\n{Convert.ToBase64String(bytes, Base64FormattingOptions.InsertLineBreaks)}\nBye\n"),
        ["base64 twice"] = bytes => Text(Convert.ToBase64String(Text(Convert.ToBase64String(bytes)))),
        ["in UTF-16 with no mark"] = bytes => Encoding.BigEndianUnicode.GetBytes(Convert.ToBase64String(bytes)),
        ["base64url"] = bytes => Text(Base64Url.EncodeToString(bytes)),
        ["in UTF-16"] = bytes =>
            [.. Encoding.Unicode.Preamble, .. Encoding.Unicode.GetBytes(Convert.ToBase64String(bytes) + "\r\n")],
        ["quoted, with a mark"] = bytes => Text($"\uFEFF\"{Convert.ToBase64String(bytes)}\""),
        ["in a URL"] = bytes => Text(Uri.EscapeDataString(Convert.ToBase64String(bytes))),
        ["PEM"] = bytes => Text(PemEncoding.WriteString("SIGNATURE", bytes)),
        ["Vault's"] = bytes => Text("vault:v1:" + Convert.ToBase64String(bytes)),
        ["in JSON"] = bytes => Text(JsonSerializer.Serialize(new { Id = 7, Value = Convert.ToBase64String(bytes) })),
        ["hex"] = bytes => Text(Convert.ToHexString(bytes) + "\n"),
        ["a number in hex"] = bytes => Text("0x" + Convert.ToHexStringLower(bytes).TrimStart('0')),
        ["a hex dump"] = bytes =>
            Text(string.Join(":\n    ", bytes.Chunk(18).Select(line => BitConverter.ToString(line).Replace('-', ':')))),
        ["OpenSSL's hex"] = bytes => Text($"RSA-SHA2-256(note)= {Convert.ToHexStringLower(bytes)}\n"),
        ["OpenSSL's hex with colons"] = bytes =>
            Text($"SHA256(note)= {BitConverter.ToString(bytes).Replace('-', ':')}\n"),
    };

    private static readonly Dictionary<string, (Func<byte[], byte[]> Make, string Cause)> Malformed = new()
    {
        ["empty"] = (_ => [], "empty"),
        ["a byte short"] = (bytes => bytes[..^1], "127 bytes, and should have 128: a part"),
        ["half, in base64"] = (bytes => Text(Convert.ToBase64String(bytes[..70])), "70 bytes in base64"),
        ["added to"] = (bytes => [.. bytes, 1, 2], "something was added"),
        ["twice"] = (bytes => [.. bytes, .. bytes], "2048-bit RSA"),
        ["through PowerShell"] =
            (bytes => [0xFF, 0xFE, .. Encoding.Unicode.GetBytes(Encoding.Latin1.GetString(bytes))], "saved as text"),
        ["a web page"] = (_ => Text("<h1>404 Not Found</h1>"), "neither plain hex nor base64"),
        ["OpenPGP armor"] = (bytes => Text(PemEncoding.WriteString("PGP SIGNATURE", bytes)), "gpg"),
        ["OpenPGP"] = (bytes => [0x88, 130, 4, 0, .. bytes], "gpg"),
        ["SSH"] = (bytes => Text(PemEncoding.WriteString("SSH SIGNATURE", bytes)), "ssh-keygen"),
        ["huge"] = (_ => new byte[1 << 20], "limit of 64 KiB"),
    };

    public static TheoryData<string> FormNames => [.. Forms.Keys];

    public static TheoryData<string> MalformedNames => [.. Malformed.Keys];

    [Theory, MemberData(nameof(FormNames))]
    public void ASignatureInAnyDressVerifiesItsOwnMessageAlone(string name)
    {
        byte[] signature = Forms[name](Signer.SignData(Data(9), Sha256, Pkcs1));
        Assert.Same(OtherKey.PublicKey, Verify(Keys, Data(9), signature));
        Assert.Equal(
            FileSignatureProblem.OtherContent,
            Assert.Throws<FileSignatureException>(() => Verify(Keys, Data(8), signature)).Problem);
    }

    [Fact]
    public void ASignatureThatWasTakenForANumberVerifies()
    {
        (byte[] Message, byte[] Signature) First(Func<byte, bool> startsWith) => Enumerable.Range(0, 10_000)
            .Select(length => (Data(length), Signature: Signer.SignData(Data(length), Sha256, Pkcs1)))
            .First(pair => startsWith(pair.Signature[0]));

        (byte[] message, byte[] signature) = First(top => top == 0);
        Assert.All(Forms.Values, form => Assert.Same(OtherKey.PublicKey, Verify(Keys, message, form(signature[1..]))));
        (message, signature) = First(top => top >= 0x80);
        Assert.Same(OtherKey.PublicKey, Verify(Keys, message, [0, .. signature]));
        Assert.Throws<FileSignatureException>(() => Verify(Keys, message, [1, .. signature])); // It is another number.
    }

    [Theory, MemberData(nameof(MalformedNames))]
    public void AWrongLengthIsNotBlamedOnTheKey(string name)
    {
        byte[] signature = Malformed[name].Make(Signer.SignData(Data(9), Sha256, Pkcs1));
        FileSignatureException refusal =
            Assert.Throws<FileSignatureException>(() => Verify([OtherKey.PublicKey], Data(9), signature));
        Assert.Contains(Malformed[name].Cause, refusal.Message, StringComparison.Ordinal);
        Assert.DoesNotContain(" key", refusal.Message, StringComparison.Ordinal);
        Assert.Equal(FileSignatureProblem.Malformed, refusal.Problem);
    }

    [Theory, InlineData("pkcs1", "SHA512"), InlineData("pkcs1", "SHA1"), InlineData("pss", "SHA256")]
    [InlineData("pss", "SHA384")]
    public void AnotherHashOrPaddingIsRefusedAndNamed(string padding, string hash)
    {
        using RSA signer = TestKeys.Platform(1024); // Under Wine, a key that has signed with PSS signs no other way.
        byte[] signature = signer.SignData(Data(9), new(hash), padding == "pss" ? Pss : Pkcs1);
        FileSignatureException refusal = Assert.Throws<FileSignatureException>(() => Verify(Keys, Data(9), signature));
        Assert.EndsWith($"{padding} padding and {hash.ToLowerInvariant()}.", refusal.Message, StringComparison.Ordinal);
    }

    [Fact]
    public void EachFileIsCheckedAgainstEveryKeyAndNamesItsSigner()
    {
        using Sandbox box = new();
        string[] paths = [box["old"], box["new"], box["forged"]];
        Array.ForEach(paths, path => File.WriteAllText(path, "text"));
        FileSignatures.Sign(CpuEngine, Key, paths[..1], Sha256, Pkcs1);
        FileSignatures.Sign(CpuEngine, OtherKey, paths[1..], Sha256, Pkcs1);
        box.Write("forged.sig", box.Read("forged.sig").Flipped(^1));

        IReadOnlyList<FileResult> results = FileSignatures.Verify(CpuEngine, Keys, paths, Sha256, Pkcs1);
        Assert.Equal([Key.PublicKey, OtherKey.PublicKey, null], results.Select(result => result.Signer));
        Assert.Equal(FileSignatureProblem.OtherKey, Assert.IsType<FileSignatureException>(results[2].Error).Problem);
    }

    [Fact]
    public void AMutantVerifiesNoOtherMessage()
    {
        Random random = new(5);
        byte[] signature = Signer.SignData(Data(9), Sha256, Pkcs1);
        foreach (byte[] file in Forms.Values.Select(form => form(signature)))
        {
            for (int i = 0; i < 20; i++)
            {
                int at = random.Next(file.Length);
                byte[] added = random.GetItems("\\u%0x=-: \n\0"u8, random.Next(4));
                byte[] mutant = [.. file[..at], .. added, .. file[(at + random.Next(2))..]];
                Assert.Matches(
                    @"^[A-Z][ -~]+\.$",
                    Assert.Throws<FileSignatureException>(() => Verify(Keys, Data(8), mutant)).Message);
            }
        }
    }

    private static byte[] Text(string text) => Encoding.UTF8.GetBytes(text);

    private static RsaPublicKey Verify(RsaPublicKey[] keys, byte[] message, byte[] signature) =>
        FileSignatures.VerifyStream(
            CpuEngine, keys, new MemoryStream(message), new MemoryStream(signature), Sha256, Pkcs1);
}
