using System.CommandLine;
using System.Text;

namespace GpuRsa.Cli;

/// <summary>The options that name keys, as the age program has them.</summary>
internal static class KeyOptions
{
    public static Option<string[]> Identity { get; } = new("--identity", "-i")
    {
        HelpName = "KEY",
        Description = "A private key file, in any form.",
        Required = true,
    };

    public static Option<string[]> Recipient { get; } = new("--recipient", "-r") { HelpName = "TEXT", Description = "A public key itself, such as 'ssh-rsa AAAA...'." };

    public static Option<string[]> RecipientsFile { get; } = new("--recipients-file", "-R")
    {
        HelpName = "KEY",
        Description = "A public key file in any form, or a list of ssh-rsa lines.",
    };

    /// <summary>Every key and passphrase file on the command line, which no output may replace.</summary>
    public static string[] Paths(ParseResult parsed) =>
    [
        .. parsed.GetValue(Identity) ?? [],
        .. parsed.GetValue(RecipientsFile) ?? [],
        .. parsed.GetValue(SharedOptions.PasswordFile) is { } path ? [path] : Array.Empty<string>(),
    ];

    public static PrivateKeys Identities(ParseResult parsed)
    {
        PrivateKeys keys = [];
        foreach (string path in parsed.GetRequiredValue(Identity))
            keys.Add(KeyInput.Private(parsed, path));
        return keys;
    }

    public static List<RsaPublicKey> Recipients(ParseResult parsed)
    {
        List<RsaPublicKey> keys = [];
        foreach (string text in parsed.GetValue(Recipient) ?? [])
            keys.Add(File.Exists(text) ? throw CliException.Usage($"-r takes a key itself, and '{text}' is a file", "pass it with -R") : FromText(text, "-r"));
        foreach (string path in parsed.GetValue(RecipientsFile) ?? [])
            keys.AddRange((new FileInfo(path) is { Exists: true, Length: > 0 and <= 1 << 20 } ? FromList(File.ReadAllBytes(path), path) : null) ?? [KeyInput.Public(parsed, path)]);
        return keys.Count > 0 ? keys : throw CliException.Usage("no public key is named", "pass its file with -R; 'gpursa keygen' makes a key");
    }

    public static void ThrowIfWeak(ParseResult parsed, IEnumerable<RsaPublicKey> keys) => ThrowIfWeak(parsed, keys.Min(key => key.KeySize));

    public static void ThrowIfWeak(ParseResult parsed, int bits)
    {
        if ((bits + 7) / 8 < 256 && !parsed.GetValue(SharedOptions.AllowWeakKey))
            throw new CliException($"a {bits}-bit key is weak", "use one of 2048 bits or more, or pass --allow-weak-key");
    }

    /// <summary>Null unless the file is a list of several keys. No line is passed over, since its owner could not open the result.</summary>
    private static List<RsaPublicKey>? FromList(ReadOnlySpan<byte> data, string path)
    {
        if (data.IndexOf("-----BEGIN"u8) >= 0)
            return null;
        using StreamReader reader = new(new MemoryStream(data.ToArray()), Encoding.UTF8, detectEncodingFromByteOrderMarks: true);
        List<(string Text, int Number)> lines = [];
        int number = 0, keyCount = 0;
        while (reader.ReadLine()?.Trim() is { } line)
        {
            number++;
            if (line is "" or ['#', ..])
                continue;
            lines.Add((line, number));
            keyCount += IsAgeRecipient(line) || line.Replace('\t', ' ').Contains(" AAAA", StringComparison.Ordinal) ? 1 : 0;
        }
        return keyCount > 1 || lines.Exists(line => IsAgeRecipient(line.Text)) ? lines.ConvertAll(line => FromText(line.Text, $"line {line.Number} of '{path}'")) : null;
    }

    private static bool IsAgeRecipient(string text) => text.StartsWith("age1", StringComparison.Ordinal) && text.Length > 60 && !text.Contains(' ', StringComparison.Ordinal) && !text.Any(char.IsUpper);

    private static RsaPublicKey FromText(string text, string place)
    {
        const string Hint = "gpursa takes RSA keys, such as the ssh-rsa line in key.pem.pub";
        try
        {
            return IsAgeRecipient(text) ? throw new CliException($"cannot use {place}: it is one of age's own keys, not RSA", Hint) : RsaPublicKey.Load(text);
        }
        catch (RsaKeyException error)
        {
            throw new CliException($"cannot use {place}: {CliException.Clause(error.Message)}", Hint);
        }
    }
}

/// <summary>Disposing of the list wipes its keys.</summary>
internal sealed class PrivateKeys : List<RsaPrivateKey>, IDisposable
{
    public int KeySize => this[0].PublicKey.KeySize;

    public void Dispose() => ForEach(key => key.Dispose());
}
