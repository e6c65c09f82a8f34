using System.CommandLine;
using System.IO.Enumeration;
using System.Runtime.InteropServices;
using GpuRsa.Cli.Options;
using GpuRsa.Cli.Terminal;
using Microsoft.Win32.SafeHandles;

namespace GpuRsa.Cli.Files;

/// <summary>What a command reads: a file, a folder, or standard input.</summary>
internal sealed partial class Input
{
    public Input(ParseResult parsed, Argument<string?> argument)
    {
        string? path = parsed.GetValue(argument);
        if (path is "")
            throw CliException.Usage("the input's name is empty", "give its path");
        Path = path is "-" ? null : path;
        IsFolder = Directory.Exists(Path);
    }

    /// <summary>Null for standard input.</summary>
    public string? Path { get; }

    public bool IsFolder { get; }

    /// <summary>A path that leads to the input. Linux has one for a redirected file too.</summary>
    public string? Location => Path ?? (OperatingSystem.IsLinux() ? "/dev/stdin" : null);

    public string Name => Path is null ? "standard input" : $"'{Path}'";

    /// <summary>About how many RSA operations a file takes. <paramref name="unit"/> is null for age, and else the input bytes in a block.</summary>
    public static long Operations(Stream stream, int? unit) => unit is null ? 1 : stream.CanSeek ? stream.Length / unit.Value + 2 : long.MaxValue;

    /// <summary>The same for the whole folder, given each file's suffix.</summary>
    public long Operations(Func<ReadOnlySpan<char>, int?> unitOf) =>
        Walk((ref entry) => unitOf(System.IO.Path.GetExtension(entry.FileName)) is int unit ? entry.Length / unit + 2 : 1).Sum();

    /// <summary>The path of each file in the folder, from the folder.</summary>
    public IEnumerable<string> Files() =>
        Walk((ref entry) => entry.IsDirectory ? null : System.IO.Path.GetRelativePath(Path!, entry.ToFullPath())).OfType<string>();

    public Stream Open() => Open(Path);

    /// <summary>Opens a file, or standard input for null. Unbuffered, so that no copy of a key or a plaintext stays behind.</summary>
    public static Stream Open(string? path)
    {
        if (path is not null)
            return new FileStream(path, FileMode.Open, FileAccess.Read, FileShare.Read, bufferSize: 0);

        if (OperatingSystem.IsLinux() && StandardInputWasClosed())
            throw new CliException("standard input is closed", "name a file to read");

        // The console's stream does not know a redirected file's length, and edits a terminal's lines in a way of its own.
        return OperatingSystem.IsWindows() ? Console.OpenStandardInput() : new FileStream(new SafeFileHandle(0, ownsHandle: false), FileAccess.Read, bufferSize: 0);
    }

    /// <summary>The runtime then takes descriptor 0 for a pipe of its own, which unlike an inherited one is marked close-on-exec.</summary>
    private static bool StandardInputWasClosed()
    {
        const int getFlags = 1, closeOnExec = 1;
        return (Control(0, getFlags) & closeOnExec) != 0;
    }

    [LibraryImport("libc", EntryPoint = "fcntl")]
    private static partial int Control(int descriptor, int command);

    /// <summary>Without this, a forgotten file name looks like a hang.</summary>
    public void PromptIfTyped()
    {
        if (IsTyped)
            Messages.Note($"gpursa: reading from the terminal; end with {(OperatingSystem.IsWindows() ? "Ctrl-Z and Enter" : "Ctrl-D")}");
    }

    public bool IsTyped => Path is null && !Console.IsInputRedirected;

    public void ThrowIfSharedWith(IEnumerable<string> keyPaths)
    {
        if (keyPaths.Count(path => path == "-") + (Path is null ? 1 : 0) > 1)
            throw CliException.Usage("standard input is named for two things", "put the key or the data in a file");
    }

    /// <summary>Runs the command's work, and words a failure as "cannot <paramref name="verb"/> this input".</summary>
    public int Attempt(string verb, Func<int> work)
    {
        try
        {
            return work();
        }
        catch (ArgumentException error) when (error.ParamName == "outputFolder")
        {
            throw CliException.Usage(CliException.Clause(error.Message), "write to a folder outside it");
        }
        catch (Exception error) when (error is not (OperationCanceledException or CliException))
        {
            throw CliException.From(error, $"cannot {verb} {Name}");
        }
    }

    private FileSystemEnumerable<T> Walk<T>(FileSystemEnumerable<T>.FindTransform transform) =>
        new(Path!, transform, new() { RecurseSubdirectories = true, AttributesToSkip = FileAttributes.ReparsePoint });
}
