using System.Text;
using GpuRsa.Cli.Terminal;

namespace GpuRsa.Cli.Keys;

/// <summary>Public keys as the age program takes them: one on the command line, or a list with one on each line.</summary>
internal static class RecipientText
{
    /// <summary>Null unless the file is a list of several keys. No line is passed over, since its owner could not open the result.</summary>
    public static List<RsaPublicKey>? FromList(ReadOnlySpan<byte> data, string path)
    {
        if (data.Length > RsaKeyFile.MaxLength || data.IndexOf("-----BEGIN"u8) >= 0)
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

    public static RsaPublicKey FromText(string text, string place)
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
