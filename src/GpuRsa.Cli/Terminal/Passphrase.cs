using System.CommandLine;
using System.Runtime.InteropServices;
using System.Text;

namespace GpuRsa.Cli.Terminal;

/// <summary>Gets a key's passphrase from --password-file, or from the terminal with no echo.</summary>
internal static partial class Passphrase
{
    private const int MaxLength = 4096;

    /// <summary>The passphrase of the existing key at <paramref name="keyPath"/>.</summary>
    public static string Get(ParseResult parsed, string keyPath) => FromFile(parsed) ?? Ask($"Passphrase for '{keyPath}': ");

    /// <summary>A passphrase for a new key file; when typed, it is asked for twice.</summary>
    public static string Choose(ParseResult parsed)
    {
        string? stored = FromFile(parsed);
        string passphrase = stored ?? Ask("New passphrase: ");
        if (passphrase.Length == 0)
            throw new CliException("the passphrase is empty", "give one of at least one character");
        if (stored is null && Ask("The same again: ") != passphrase)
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

    private static string Ask(string prompt)
    {
        prompt = Messages.Harmless(prompt);
        if (!Console.IsInputRedirected)
            return ReadKeys(prompt);
        if (OperatingSystem.IsWindows() || !HasTerminal())
            throw new CliException("a passphrase is needed, and there is no terminal to ask on", "put it in a file and pass --password-file");

        // Standard input carries data, and the framework reads keys from nowhere else. Here Ctrl-C arrives as a character.
        string typed = Marshal.PtrToStringUTF8(GetPass(prompt)) ?? "";
        return typed.Contains('\x03', StringComparison.Ordinal) ? throw new OperationCanceledException() : typed;
    }

    private static string ReadKeys(string prompt)
    {
        _ = Console.KeyAvailable; // turns the echo off before the prompt invites typing
        Console.Error.Write(prompt);
        var typed = new StringBuilder();
        for (ConsoleKeyInfo key; (key = Console.ReadKey(intercept: true)).Key != ConsoleKey.Enter && key.KeyChar != '\x04';)
        {
            if (key.Key == ConsoleKey.Backspace)
                typed.Length -= typed.Length > 1 && char.IsLowSurrogate(typed[^1]) ? 2 : Math.Min(typed.Length, 1);
            else if (key.KeyChar == '\x15')
                typed.Clear();
            else if (key.KeyChar != '\0')
                typed.Append(key.KeyChar);
        }
        Console.Error.WriteLine();
        return typed.ToString();
    }

    private static bool HasTerminal()
    {
        try
        {
            File.OpenHandle("/dev/tty", share: FileShare.ReadWrite).Dispose();
            return true;
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException)
        {
            return false;
        }
    }

    [LibraryImport("libc", EntryPoint = "getpass", StringMarshalling = StringMarshalling.Utf8)]
    private static partial nint GetPass(string prompt);
}
