using GpuRsa.Files.Armor;
using GpuRsa.Files.Schemes;
using GpuRsa.Files.Streams;

namespace GpuRsa.Files;

/// <summary>Finds a file's format from its first bytes, or says what became of it.</summary>
internal static class FormatDetection
{
    private static readonly FileScheme[] Schemes = [FileScheme.Age, FileScheme.Blocks];

    /// <summary>Returns the binary content, from just after its version line.</summary>
    public static BufferedInput Open(Stream stream, out FileFormat format)
    {
        BufferedInput input = new(stream);
        foreach (FileScheme name in Schemes)
        {
            format = new(name);
            if (TakeVersion(input, format.Implementation))
                return input;
        }
        foreach (FileScheme name in Schemes)
        {
            format = new(name, Armored: true);
            if (ArmorReader.TryOpen(input, format.Implementation.Armor) is not { } armor)
                continue;
            input = new(armor);
            return TakeVersion(input, format.Implementation) ? input : throw EncryptedFileException.Damaged("its armor holds something else");
        }
        throw Diagnose(input.Peek(BufferedInput.Capacity));
    }

    private static bool TakeVersion(BufferedInput input, Scheme scheme)
    {
        if (!input.Peek(scheme.Family.Length).SequenceEqual(scheme.Family))
            return false;
        ReadOnlySpan<byte> line = input.TakeLine();
        if (line is not [.., (byte)'\n'])
            throw EncryptedFileException.CutShort();
        if (line[..^1].SequenceEqual(scheme.Version))
            return true;
        throw line is [.., (byte)'\r', _]
            ? new EncryptedFileException(EncryptedFileProblem.ConvertedAsText, "The file's line ends were changed to CRLF, which destroys a binary file.")
            : new EncryptedFileException(EncryptedFileProblem.Unsupported, "The file is of a version that this release does not know, or its first line is damaged.");
    }

    private static EncryptedFileException Diagnose(ReadOnlySpan<byte> start)
    {
        // Without its zero bytes, ASCII in UTF-16 is ASCII again.
        byte[] narrowed = [.. start.ToArray().Where(value => value != 0)];
        foreach (FileScheme name in Schemes)
        {
            Scheme scheme = new FileFormat(name).Implementation;
            if (start.IndexOf(scheme.Armor.Begin) >= 0)
                return EncryptedFileException.Damaged("something comes before the armor's BEGIN line");
            if (start.StartsWith((ReadOnlySpan<byte>)[0xEF, 0xBB, 0xBF, .. scheme.Family]))
                return new(EncryptedFileProblem.ConvertedAsText, "The file was saved as UTF-8 text, which destroys a binary file.");
            if (narrowed.AsSpan().IndexOf(scheme.Armor.Begin) >= 0)
                return new(EncryptedFileProblem.ConvertedAsText, "The armored file was turned into UTF-16, as PowerShell's > does, and opens once it is saved as UTF-8.");
            if (narrowed.AsSpan().IndexOf(scheme.Version) is >= 0 and <= 2 && start.IndexOf(scheme.Version) < 0)
                return new(EncryptedFileProblem.ConvertedAsText, "The file was turned into UTF-16, as PowerShell's > does, which destroys a binary file.");
        }
        return new(EncryptedFileProblem.NotEncrypted, start.IsEmpty ? "The input is empty." : "The input is neither an age file nor a blocks file.");
    }
}
