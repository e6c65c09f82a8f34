using System.Globalization;
using System.Text;

namespace GpuRsa.Cli.Terminal;

/// <summary>Prints lines that may hold users' text: file names, comments, bits of a damaged file.</summary>
internal static class Messages
{
    /// <summary>A result, on standard output.</summary>
    public static void Print(string line) => Console.Out.WriteLine(Harmless(SecretArguments.Withhold(line)));

    /// <summary>A remark, on standard error.</summary>
    public static void Note(string line) => Show(Harmless(SecretArguments.Withhold(line)) + Environment.NewLine);

    /// <summary>Writes the program's own text to standard error.</summary>
    public static void Show(string text)
    {
        try
        {
            Console.Error.Write(text);
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException)
        {
            // It is closed or full, which is no reason to stop the work or its clean-up. The exit code still tells.
        }
    }

    public static void Report(CliException failure) => Note($"gpursa: {failure.Message}; {failure.Hint}");

    /// <summary>Spells out whatever could steer a terminal, start a line or turn the text's direction.</summary>
    public static string Harmless(string text)
    {
        var shown = new StringBuilder(text.Length);
        foreach (Rune rune in text.EnumerateRunes())
        {
            bool steers = Rune.GetUnicodeCategory(rune) is UnicodeCategory.Control or UnicodeCategory.Format
                or UnicodeCategory.LineSeparator or UnicodeCategory.ParagraphSeparator;
            if (steers)
                shown.Append(rune.IsAscii ? $"\\x{rune.Value:x2}" : $"\\u{rune.Value:x4}");
            else
                shown.Append(rune.ToString());
        }
        return shown.ToString();
    }

    /// <summary>"1 file", "2,000 files".</summary>
    public static string Count(long count, string noun) => count == 1 ? $"1 {noun}" : $"{count:N0} {noun}s";
}
