using System.Runtime.InteropServices;
using System.Text;
using Microsoft.Win32.SafeHandles;

namespace GpuRsa.Cli.Terminal;

/// <summary>Asks for a line on the terminal, with no echo.</summary>
internal static partial class SecretPrompt
{
    private const int Echo = 8, Now = 0, TermiosWords = 64;
    private const char ControlD = '\x04', ControlU = '\x15';

    /// <summary>Which 32-bit word of a termios structure holds the local flags.</summary>
    private static int LocalFlags => OperatingSystem.IsMacOS() ? 6 : 3;

    public static string Ask(string prompt)
    {
        prompt = Messages.Harmless(prompt);
        if (!Console.IsInputRedirected)
            return ReadKeys(prompt);
        string? typed = OperatingSystem.IsWindows() ? null : ReadLineFromDevice(prompt);
        return typed ?? throw new CliException(
            "a passphrase is needed, and there is no terminal to ask on", "put it in a file and pass --password-file");
    }

    private static string ReadKeys(string prompt)
    {
        _ = Console.KeyAvailable; // turns the echo off before the prompt invites typing
        Console.Error.Write(prompt);
        var typed = new StringBuilder();
        while (true)
        {
            ConsoleKeyInfo press = Console.ReadKey(intercept: true);
            if (press.Key == ConsoleKey.Enter || press.KeyChar == ControlD)
                break;
            if (press.Key == ConsoleKey.Backspace)
                typed.Length -= LengthOfLastCharacter(typed);
            else if (press.KeyChar == ControlU)
                typed.Clear();
            else if (press.KeyChar != '\0')
                typed.Append(press.KeyChar);
        }
        Console.Error.WriteLine();
        return typed.ToString();
    }

    private static int LengthOfLastCharacter(StringBuilder typed) =>
        typed.Length > 1 && char.IsLowSurrogate(typed[^1]) ? 2 : Math.Min(typed.Length, 1);

    // For when standard input carries data: the framework reads keys from nowhere else.
    private static string? ReadLineFromDevice(string prompt)
    {
        using FileStream? device = OpenDevice();
        int[] usual = new int[TermiosWords];
        if (device is null || GetAttributes(device.SafeFileHandle, usual) != 0)
            return null;
        int[] silent = [.. usual];
        silent[LocalFlags] &= ~Echo;

        void Restore() => _ = SetAttributes(device.SafeFileHandle, Now, usual);
        using CancellationTokenRegistration interruption = Interruption.Token.Register(Restore);
        try
        {
            if (SetAttributes(device.SafeFileHandle, Now, silent) != 0)
                return null;
            device.Write(Encoding.UTF8.GetBytes(prompt));
            using StreamReader reader = new(device, leaveOpen: true);
            string typed = reader.ReadLine() ?? "";
            device.Write("\n"u8);
            return typed;
        }
        finally
        {
            Restore();
        }
    }

    private static FileStream? OpenDevice()
    {
        try
        {
            return new("/dev/tty", FileMode.Open, FileAccess.ReadWrite, FileShare.ReadWrite, bufferSize: 0);
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException)
        {
            return null;
        }
    }

    [LibraryImport("libc", EntryPoint = "tcgetattr")]
    private static partial int GetAttributes(SafeFileHandle terminal, Span<int> termios);

    [LibraryImport("libc", EntryPoint = "tcsetattr")]
    private static partial int SetAttributes(SafeFileHandle terminal, int when, ReadOnlySpan<int> termios);
}
