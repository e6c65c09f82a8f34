using System.CommandLine;
using System.Runtime.InteropServices;
using GpuRsa.Cli.Options;
using GpuRsa.Cli.Terminal;
using Microsoft.Win32.SafeHandles;

namespace GpuRsa.Cli.Files;

/// <summary>What a command reads: a file, a folder, or standard input.</summary>
internal sealed partial class Input
{
    public Input(ParseResult parsed, Argument<string?> argument) : this(parsed.GetValue(argument)) { }

    public Input(string? path)
    {
        if (path is "")
            throw CliException.Usage("the input's name is empty", "give its path");
        Path = path is "-" ? null : path;
        IsFolder = IsFolderAt(Path);
    }

    /// <summary>Null for standard input.</summary>
    public string? Path { get; }

    public bool IsFolder { get; }

    /// <summary>A path that leads to the input. Unix has one for a redirected file too.</summary>
    public string? Location => Path ?? (OperatingSystem.IsWindows() ? null : "/dev/stdin");

    public bool IsTyped => Path is null && !Console.IsInputRedirected;

    public string Name => Path is null ? "standard input" : $"'{Path}'";

    /// <summary>The path of each file in the folder, from the folder.</summary>
    public IEnumerable<string> Files() => FolderWalk.Files(SystemPath.Resolve(Path!));

    /// <summary>
    /// Whether the system finds a folder at a path. If it cannot follow the path, opening that will say why.
    /// </summary>
    public static bool IsFolderAt(string? path)
    {
        try
        {
            return path is not null && Directory.Exists(SystemPath.Resolve(path));
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException)
        {
            return false;
        }
    }

    public Stream Open()
    {
        Stream stream = Open(Path);
        return stream.CanSeek ? stream : new PipeInput(stream, TimeProvider.System, Interruption.Token);
    }

    /// <summary>
    /// Opens a file, or standard input for null. Unbuffered, so that no copy of a key or a plaintext stays behind.
    /// </summary>
    public static Stream Open(string? path)
    {
        if (path is not null)
            return new FileStream(
                SystemPath.Resolve(path), FileMode.Open, FileAccess.Read, FileShare.Read, bufferSize: 0);

        if (OperatingSystem.IsLinux() && StandardInputWasClosed())
            throw new CliException("standard input is closed", "name a file to read");

        // The console's stream does not know a redirected file's length, and edits typed lines in its own way.
        return OperatingSystem.IsWindows()
            ? Console.OpenStandardInput()
            : new FileStream(new SafeFileHandle(0, ownsHandle: false), FileAccess.Read, bufferSize: 0);
    }

    /// <summary>
    /// If descriptor 0 was closed at the start, the runtime has taken it for a pipe of its own. Unlike an inherited
    /// one, that is marked close-on-exec.
    /// </summary>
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
        string end = OperatingSystem.IsWindows() ? "Ctrl-Z and Enter" : "Ctrl-D";
        if (IsTyped)
            Messages.Note($"gpursa: reading from the terminal; end with {end}");
    }

    /// <summary>Whether reading a path would use up standard input, under whatever name.</summary>
    public static bool IsStandard(string? path) =>
        path is null or "-" or "/dev/stdin" or "/dev/fd/0" or "/proc/self/fd/0"
        || (OperatingSystem.IsLinux() && PipeAt(path) is { } pipe && pipe == PipeAt("/dev/stdin"));

    /// <summary>Linux ends each chain of links to a pipe at a label with its number, such as pipe:[123].</summary>
    private static string? PipeAt(string path)
    {
        try
        {
            string? end = path is ""
                ? null
                : File.ResolveLinkTarget(SystemPath.Resolve(path), returnFinalTarget: true)?.Name;
            return end?.Split(":[") is ["pipe" or "socket", _] ? end : null;
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException)
        {
            return null; // Opening it will say why.
        }
    }

    public void ThrowIfSharedWith(IEnumerable<string> keyPaths)
    {
        if (keyPaths.Append(Path).Count(IsStandard) > 1)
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
}
