using System.CommandLine;
using GpuRsa.Cli.Options;
using GpuRsa.Cli.Terminal;
using GpuRsa.Keys;

namespace GpuRsa.Cli.Keys;

/// <summary>The options that name keys, as the age program has them.</summary>
internal static class KeyOptions
{
    public static Option<string[]> Identity { get; } = new("--identity", "-i")
    {
        HelpName = "KEY",
        Description = "A private key file, in any form.",
        Required = true,
    };

    public static Option<string[]> Recipient { get; } = new("--recipient", "-r")
    {
        HelpName = "TEXT",
        Description = "A public key itself, such as 'ssh-rsa AAAA...'.",
    };

    public static Option<string[]> RecipientsFile { get; } = new("--recipients-file", "-R")
    {
        HelpName = "KEY",
        Description = "A public key file in any form, or a list of keys.",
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
            keys.AddRange(KeyInput.Privates(parsed, path));
        return keys;
    }

    /// <summary>
    /// The keys to encrypt to, each once. None is passed over, since its owner could not open the result.
    /// </summary>
    public static List<RsaPublicKey> Recipients(ParseResult parsed) =>
        PublicKeys(parsed, mayPassOver: false).ConvertAll(listed => listed.Key);

    /// <summary>The keys that may have signed, each once.</summary>
    public static List<ListedKey> Signers(ParseResult parsed) => PublicKeys(parsed, mayPassOver: true);

    public static void ThrowIfWeak(ParseResult parsed, IEnumerable<RsaPublicKey> keys) =>
        ThrowIfWeak(parsed, keys.Min(key => key.KeySize));

    public static void ThrowIfWeak(ParseResult parsed, int bits)
    {
        if (KeySizeRules.IsWeak(bits) && !parsed.GetValue(SharedOptions.AllowWeakKey))
        {
            throw new CliException(
                $"a {bits}-bit key is weak", "use one of 2048 bits or more, or pass --allow-weak-key");
        }
    }

    private static List<ListedKey> PublicKeys(ParseResult parsed, bool mayPassOver)
    {
        List<ListedKey> keys = [];
        void Add(RsaKeyList list, string source)
        {
            using (list)
            {
                if (!mayPassOver && list.PassedOver is [var other, ..])
                    throw KeyRefusal.Word(other, "use", source);
                foreach (RsaKeyFile key in list)
                    keys.Add(new(key.PublicKey, KeyRefusal.Place(source, list.Count > 1 ? key.Line : null)));
            }
        }

        foreach (string text in parsed.GetValue(Recipient) ?? [])
            Add(FromText(text), "-r");
        foreach (string path in parsed.GetValue(RecipientsFile) ?? [])
            Add(KeyInput.List(parsed, path), $"'{path}'");
        return keys.Count > 0
            ? [.. keys.DistinctBy(listed => listed.Key.Fingerprint)]
            : throw CliException.Usage("no public key is named", "pass its file with -R; 'gpursa keygen' makes a key");
    }

    private static RsaKeyList FromText(string text)
    {
        if (File.Exists(text))
            throw CliException.Usage($"-r takes a key itself, and '{text}' is a file", "pass it with -R");
        try
        {
            return RsaKeyList.Load(text);
        }
        catch (RsaKeyException error)
        {
            throw error.Problem == RsaKeyProblem.Malformed
                ? new CliException(
                    KeyRefusal.Word(error, "use", "-r").Message, "give the whole key in quotes, or its file with -R")
                : KeyRefusal.Word(error, "use", "-r");
        }
    }
}
