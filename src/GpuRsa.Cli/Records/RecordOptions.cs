using System.CommandLine;
using System.Security.Cryptography;
using GpuRsa.Cli.Options;
using GpuRsa.Cli.Terminal;

namespace GpuRsa.Cli.Records;

/// <summary>
/// The options that say how records are padded and spelled. One that would have no effect is refused.
/// </summary>
internal static class RecordOptions
{
    private const string Pkcs1 = "pkcs1";

    public static Option<string> PaddingToEncrypt { get; } = new Option<string>("--padding")
    {
        Description = "oaep (the default), or pkcs1 as openssl pkeyutl uses by default.",
    }.AcceptOnlyFromAmong("oaep", Pkcs1);

    public static Option<string> PaddingToDecrypt { get; } = new Option<string>("--padding")
    {
        Description = "oaep (the default), or pkcs1 with implicit rejection: a damaged ciphertext, or one for " +
            "another key, decrypts to random-looking bytes and no error, because an error would let an attacker " +
            "decrypt. Check the plaintexts yourself.",
    }.AcceptOnlyFromAmong("oaep", Pkcs1);

    public static Option<string> PaddingToSign { get; } = new Option<string>("--padding")
    {
        Description = "pss (the default), or pkcs1 as openssl pkeyutl uses by default.",
    }.AcceptOnlyFromAmong("pss", Pkcs1);

    public static Option<string> Mgf1Hash { get; } =
        HashChoice.Option("--mgf1-hash", "The mask's hash; by default the same as --hash. Java's OAEP uses sha1.");

    public static Option<string> Label { get; } = new("--label") { HelpName = "HEX", Description = "The OAEP label." };

    public static Option<bool> Prehashed { get; } =
        new("--prehashed") { Description = "Each message is already a hash." };

    public static Option<string> Encoding { get; } = new Option<string>("--encoding")
    {
        Description = "The default is base64. binary is blocks end to end, or one message.",
    }.AcceptOnlyFromAmong("base64", "hex", "binary");

    public static Option<bool> Text { get; } =
        new("--text") { Description = "Plaintexts and messages are plain lines of UTF-8." };

    /// <summary>How ciphertexts and signatures are spelled.</summary>
    public static FieldEncoding Blocks(ParseResult parsed) => parsed.GetValue(Encoding) switch
    {
        "hex" => FieldEncoding.Hex,
        "binary" => FieldEncoding.Binary,
        _ => FieldEncoding.Base64,
    };

    /// <summary>How plaintexts and messages are spelled.</summary>
    public static FieldEncoding Plaintexts(ParseResult parsed)
    {
        if (parsed.GetValue(Text) && parsed.GetValue(Prehashed))
            throw CliException.Usage("a hash is not text", "leave out --text; for hex, pass --encoding hex");
        return parsed.GetValue(Text) ? FieldEncoding.Text : Blocks(parsed);
    }

    public static EncryptionPadding ForEncryption(ParseResult parsed, Option<string> padding)
    {
        if (parsed.GetValue(padding) != Pkcs1)
            return new OaepPadding(HashChoice.HashOf(parsed), HashChoice.Of(parsed, Mgf1Hash), LabelOf(parsed));
        RefuseWithPkcs1(parsed, HashChoice.Hash, Mgf1Hash, Label);
        return EncryptionPadding.Pkcs1ImplicitRejection;
    }

    public static SignaturePadding ForSignatures(ParseResult parsed, int saltLength)
    {
        if (parsed.GetValue(PaddingToSign) != Pkcs1)
            return new PssPadding(saltLength, HashChoice.Of(parsed, Mgf1Hash));
        RefuseWithPkcs1(parsed, Mgf1Hash);
        return RSASignaturePadding.Pkcs1;
    }

    private static byte[] LabelOf(ParseResult parsed)
    {
        try
        {
            return Convert.FromHexString(parsed.GetValue(Label) ?? "");
        }
        catch (FormatException)
        {
            throw CliException.Usage("--label is not hex", "give two hex digits for each byte");
        }
    }

    private static void RefuseWithPkcs1(ParseResult parsed, params Option<string>[] options)
    {
        if (Array.Find(options, option => parsed.GetValue(option) is not null) is { } given)
            throw CliException.Usage($"{given.Name} has no meaning with --padding pkcs1", "leave one of them out");
    }
}
