using System.CommandLine;
using GpuRsa.Cli.Files;
using GpuRsa.Cli.Options;
using GpuRsa.Cli.Terminal;

namespace GpuRsa.Cli.Keys;

/// <summary>The first line of the file that --password-file names. It is read once, since it may be a pipe.</summary>
internal static class PassphraseFile
{
    /// <summary>Its path is never shown: people give the passphrase itself in its place.</summary>
    public const string Name = "the file given to --password-file";

    private const int MaxLength = 4096;

    private static string? _start;

    /// <summary>Null if no file is named. Each byte that its encoding does not allow comes out as U+FFFD.</summary>
    public static string? FirstLine(ParseResult parsed) => Start(parsed)?.Split('\r', '\n')[0];

    /// <summary>The first line and what arrived with it, which shows whether the file is text at all.</summary>
    public static string? Start(ParseResult parsed) =>
        parsed.GetValue(SharedOptions.PasswordFile) is { } path ? _start ??= Read(path) : null;

    private static string Read(string path)
    {
        if (path.Length == 0)
            throw CliException.Usage("the passphrase file's name is empty", "give --password-file a path");
        if (path == "-" && !Console.IsInputRedirected)
            return SecretPrompt.Ask("Passphrase: ");
        try
        {
            // UTF-8, unless a byte order mark says otherwise.
            using StreamReader reader = new(KeyInput.Open(path));
            char[] start = new char[MaxLength + 1];
            int length = 0;

            // A pipe may stay open after the line, so nothing more is waited for.
            while (!start.AsSpan(0, length).ContainsAny('\r', '\n'))
            {
                if (length > MaxLength)
                    throw new CliException(
                        $"the first line of {Name} is longer than {MaxLength} characters", "name the right file");
                int count = reader.Read(start.AsSpan(length));
                if (count == 0)
                    break;
                length += count;
            }
            return new(start, 0, length);
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException)
        {
            string cause = Input.IsFolderAt(path)
                ? "it is a folder"
                : CliException.From(error, "").Message.TrimStart(':', ' ');
            throw new CliException(
                $"cannot read {Name}: {cause}",
                "give the path of a file that holds the passphrase, or - to pipe it in");
        }
    }
}
