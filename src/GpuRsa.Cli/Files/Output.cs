using System.CommandLine;
using GpuRsa.Cli.Options;
using GpuRsa.Cli.Terminal;
using Microsoft.Win32.SafeHandles;

namespace GpuRsa.Cli.Files;

/// <summary>Where a command's result goes: standard output, or a file that appears only at <see cref="Commit"/>.</summary>
internal sealed class Output : IDisposable
{
    private readonly PendingFile? _file;

    private Output(PendingFile? file) => (_file, Stream) = (file, file?.Stream ?? OpenStandardOutput());

    public Stream Stream { get; }

    public bool IsTerminal => _file is null && !Console.IsOutputRedirected;

    /// <summary>Opens what -o names.</summary>
    /// <param name="parsed">The command line.</param>
    /// <param name="ownerOnly">For private keys and plaintext.</param>
    /// <param name="inputs">Files that the command reads, and so must not replace even with --force.</param>
    public static Output Open(ParseResult parsed, bool ownerOnly, params IEnumerable<string?> inputs) =>
        Open(parsed.GetValue(SharedOptions.Output), parsed.GetValue(SharedOptions.Force), ownerOnly, inputs);

    /// <summary>Opens a file, or standard output for null or "-".</summary>
    public static Output Open(string? path, bool force, bool ownerOnly, params IEnumerable<string?> inputs)
    {
        if (path is null or "-" or "/dev/stdout" or "/dev/fd/1") // Following those links would replace a file that >> appends to.
        {
            if (OperatingSystem.IsLinux())
                ThrowIfInput("/dev/stdout", inputs);
            return new(null);
        }
        if (path.Length == 0)
            throw CliException.Usage("the output's name is empty", "give -o a path");
        try
        {
            ThrowIfInput(path, inputs);
            return new(PendingFile.Create(path, force, ownerOnly, Interruption.Token));
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException)
        {
            throw Directory.Exists(path) || Path.EndsInDirectorySeparator(path)
                ? new CliException($"cannot write '{path}': it names a folder", "name a file")
                : CliException.From(error, $"cannot write '{path}'");
        }
    }

    /// <summary>The folder that -o names, for an input that is one.</summary>
    /// <param name="parsed">The command line.</param>
    /// <param name="input">The folder that is read.</param>
    /// <param name="rename">An output's name from its input's.</param>
    /// <param name="inputs">Other files that the command reads, and so must not replace even with --force.</param>
    public static string Folder(ParseResult parsed, Input input, Func<string, string> rename, string[] inputs)
    {
        if (parsed.GetValue(SharedOptions.Output) is not ({ Length: > 0 } and not "-" and string folder))
            throw CliException.Usage($"{input.Name} is a folder", "name the folder to write with -o");
        foreach (string file in parsed.GetValue(SharedOptions.Force) ? input.Files() : [])
            ThrowIfInput(Path.Join(folder, Path.GetDirectoryName(file), rename(Path.GetFileName(file))), inputs);
        return folder;
    }

    public void Commit(bool flushToDisk = false) => _file?.Commit(flushToDisk);

    public void Dispose() => _file?.Dispose();

    private static void ThrowIfInput(string path, IEnumerable<string?> inputs)
    {
        if (!File.Exists(path))
            return;
        foreach (string? input in inputs)
        {
            if (input is not (null or "" or "-") && PendingFile.WouldReplace(path, input))
                throw CliException.Usage($"'{input}' is both an input and the output", "write to another path");
        }
    }

    // The console's stream ignores a closed pipe, so an endless input would never stop. A FileStream reports it,
    // but does not move a redirected file's shared position.
    private static Stream OpenStandardOutput()
    {
        if (!OperatingSystem.IsWindows() && Console.IsOutputRedirected)
        {
            var stream = new FileStream(new SafeFileHandle(1, ownsHandle: false), FileAccess.Write, bufferSize: 0);
            if (!stream.CanSeek)
                return stream;
        }
        return Console.OpenStandardOutput();
    }
}
