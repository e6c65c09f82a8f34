using System.CommandLine;
using System.Text;
using GpuRsa.Cli.Options;
using GpuRsa.Cli.Terminal;

namespace GpuRsa.Cli.Keys;

/// <summary>Gets a key's passphrase from --password-file, or from the terminal with no echo.</summary>
internal static class Passphrase
{
    private const int MaxLength = 4096;

    /// <summary>The passphrase of the existing key at <paramref name="keyPath"/>.</summary>
    public static string Get(ParseResult parsed, string keyPath) => FromFile(parsed) ?? SecretPrompt.Ask($"Passphrase for '{keyPath}': ");

    /// <summary>A passphrase for a new key file; when typed, it is asked for twice.</summary>
    public static string Choose(ParseResult parsed)
    {
        string? stored = FromFile(parsed);
        string passphrase = stored ?? SecretPrompt.Ask("New passphrase: ");
        if (passphrase.Length == 0)
            throw new CliException("the passphrase is empty", "give one of at least one character");
        if (stored is null && SecretPrompt.Ask("The same again: ") != passphrase)
            throw new CliException("the two passphrases differ", "try again");
        return passphrase;
    }

    /// <summary>The first line of the password file, or null if none is named. A byte order mark sets its encoding.</summary>
    public static string? FromFile(ParseResult parsed)
    {
        if (parsed.GetValue(SharedOptions.PasswordFile) is not { } path)
            return null;
        try
        {
            using var reader = new StreamReader(path);
            var line = new StringBuilder();
            for (int next; (next = reader.Read()) is not (-1 or '\r' or '\n');)
            {
                if (line.Append((char)next).Length > MaxLength)
                    throw new CliException($"the first line of '{path}' is longer than {MaxLength} characters", "name the file that holds the passphrase");
            }
            return line.ToString();
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException)
        {
            throw CliException.From(error, $"cannot read '{path}'");
        }
    }
}
