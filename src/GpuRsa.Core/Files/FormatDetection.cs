using System.Text;
using GpuRsa.Files.Armor;
using GpuRsa.Files.Schemes;
using GpuRsa.Files.Streams;

namespace GpuRsa.Files;

/// <summary>A file's format, and its binary content from just after the version line.</summary>
internal sealed record Detected(FileFormat Format, BufferedInput Content);

/// <summary>Finds a file's format from its first bytes, or says what became of it.</summary>
internal static class FormatDetection
{
    private static readonly FileScheme[] Schemes = [FileScheme.Age, FileScheme.Blocks];

    public static async ValueTask<Detected> OpenAsync(Stream stream, Waiting waiting)
    {
        BufferedInput input = new(new StreamSource(stream));
        foreach (FileScheme name in Schemes)
        {
            FileFormat format = new(name);
            if (await TakeVersionAsync(input, format.Implementation, waiting).ConfigureAwait(false))
                return new(format, input);
        }

        await input.LookAheadAsync(BufferedInput.Capacity, waiting).ConfigureAwait(false);
        byte[] text = Spacing.Remove(input.Ahead);
        foreach (FileScheme name in Schemes)
        {
            FileFormat format = new(name, Armored: true);
            Scheme scheme = format.Implementation;
            if (!text.AsSpan().StartsWith(scheme.Armor.BeginWithoutSpacing))
                continue;
            BufferedInput content = new(new ArmorReader(input, scheme.Armor));
            return await TakeVersionAsync(content, scheme, waiting).ConfigureAwait(false)
                ? new(format, content)
                : throw EncryptedFileException.Damaged("its armor holds something else");
        }
        throw Diagnose(input.Ahead, text);
    }

    private static async ValueTask<bool> TakeVersionAsync(BufferedInput input, Scheme scheme, Waiting waiting)
    {
        await input.LookAheadAsync(scheme.Family.Length, waiting).ConfigureAwait(false);
        if (!input.Ahead.StartsWith(scheme.Family))
            return false;
        ReadOnlySpan<byte> line = input.Take(await input.LookForLineAsync(waiting).ConfigureAwait(false));
        if (line is not [.., (byte)'\n'])
            throw EncryptedFileException.CutShort();
        if (line[..^1].SequenceEqual(scheme.Version))
            return true;
        throw line is [.., (byte)'\r', _]
            ? Converted("The file's line ends were changed to CRLF, which destroys a binary file.")
            : new(
                EncryptedFileProblem.Unsupported,
                "The file is of a version that this release does not know, or its first line is damaged.");
    }

    private static EncryptedFileException Converted(string message) =>
        new(EncryptedFileProblem.ConvertedAsText, message);

    private static EncryptedFileException Embedded(string message) => new(EncryptedFileProblem.Embedded, message);

    /// <summary>
    /// Looks for a known first line in each of the shapes that mail, shells and the web give it. This only words the
    /// refusal.
    /// </summary>
    private static EncryptedFileException Diagnose(ReadOnlySpan<byte> start, ReadOnlySpan<byte> withoutSpacing)
    {
        // Without its zero bytes, ASCII in UTF-16 is ASCII again.
        ReadOnlySpan<byte> narrowed = [.. start.ToArray().Where(value => value != 0)];
        foreach (FileScheme name in Schemes)
        {
            Scheme scheme = new FileFormat(name).Implementation;
            ReadOnlySpan<byte> begin = scheme.Armor.BeginWithoutSpacing;
            if (withoutSpacing.IndexOf(begin) >= 0)
                return Embedded("Other text comes before the armor's BEGIN line.");
            if (withoutSpacing.IndexOf(begin.Trim((byte)'-')) >= 0)
                return Embedded("The armor's BEGIN line must have five plain hyphens on each side.");
            if (start.IndexOf(InUrl(scheme.Armor.Begin)) >= 0)
                return Embedded("The armor was escaped for a URL, and opens once that is undone.");
            if (start.StartsWith((ReadOnlySpan<byte>)[0xEF, 0xBB, 0xBF, .. scheme.Family]))
                return Converted("The file was saved as UTF-8 text, which destroys a binary file.");
            if (narrowed.IndexOf(scheme.Armor.Begin) >= 0)
                return Converted(
                    "The armored file was turned into UTF-16, as PowerShell's > does, and opens once saved as UTF-8.");
            bool startsWithVersion = narrowed.IndexOf(scheme.Version) is >= 0 and <= 2; // After any byte order mark.
            if (startsWithVersion && start.IndexOf(scheme.Version) < 0)
                return Converted(
                    "The file was turned into UTF-16, as PowerShell's > does, which destroys a binary file.");
            if (withoutSpacing.IndexOf(StartInBase64(scheme.Family)) >= 0)
                return Embedded("The file is in base64, without the armor's BEGIN line as it was written.");
            if (withoutSpacing.IndexOf(StartInBase64(scheme.Armor.Begin)) >= 0)
                return Embedded("The armor was itself encoded in base64, and opens once that is decoded.");
        }
        return new(
            EncryptedFileProblem.NotEncrypted,
            start.IsEmpty ? "The input is empty." : "The input is neither an age file nor a blocks file.");
    }

    private static byte[] InUrl(byte[] line) =>
        Encoding.ASCII.GetBytes(Uri.EscapeDataString(Encoding.ASCII.GetString(line)));

    // Only whole groups of three bytes are encoded the same whatever follows them.
    private static byte[] StartInBase64(ReadOnlySpan<byte> start) =>
        Encoding.ASCII.GetBytes(Convert.ToBase64String(start[..^(start.Length % 3)]));
}
