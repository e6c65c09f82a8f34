using System.CommandLine;
using System.Diagnostics.CodeAnalysis;
using GpuRsa.Cli.Options;
using GpuRsa.Cli.Terminal;
using Microsoft.Win32.SafeHandles;

namespace GpuRsa.Cli.Files;

/// <summary>
/// Where a command's result goes: standard output, or a file that appears only at <see cref="Commit"/>.
/// </summary>
internal sealed class Output : IDisposable
{
    private readonly PendingFile? _file;
    private readonly bool _isNamed;

    private Output(PendingFile? file, bool isNamed)
    {
        _file = file;
        _isNamed = isNamed;
        Stream = file?.Stream ?? OpenStandardOutput();
    }

    public Stream Stream { get; }

    public bool IsTerminal => _file is null && !Console.IsOutputRedirected;

    /// <summary>Whether a person will see it. '-o -' says to treat a terminal like a file.</summary>
    public bool IsShown => !_isNamed && IsTerminal;

    /// <summary>Opens what -o names.</summary>
    /// <param name="parsed">The command line.</param>
    /// <param name="ownerOnly">For private keys and plaintext.</param>
    /// <param name="inputs">Files that the command reads, and so must not replace even with --force.</param>
    public static Output Open(ParseResult parsed, bool ownerOnly, params IEnumerable<string?> inputs) =>
        Open(parsed.GetValue(SharedOptions.Output), parsed.GetValue(SharedOptions.Force), ownerOnly, inputs);

    /// <summary>Opens a file, or standard output for null or "-".</summary>
    public static Output Open(string? path, bool force, bool ownerOnly, params IEnumerable<string?> inputs)
    {
        if (IsStandard(path))
        {
            if (!OperatingSystem.IsWindows())
                ThrowIfInput("/dev/stdout", inputs);
            return new(file: null, isNamed: path is not null);
        }
        if (path.Length == 0)
            throw CliException.Usage("the output's name is empty", "give -o a path");
        try
        {
            ThrowIfInput(path, inputs);
            return new(PendingFile.Create(path, force, ownerOnly, Interruption.Token), isNamed: true);
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException)
        {
            throw Input.IsFolderAt(path) || Path.EndsInDirectorySeparator(path)
                ? new CliException($"cannot write '{path}': it names a folder", "name a file")
                : CliException.From(error, $"cannot write '{path}'");
        }
    }

    /// <summary>Following these links would replace a file that >> appends to.</summary>
    public static bool IsStandard([NotNullWhen(false)] string? path) =>
        path is null or "-" or "/dev/stdout" or "/dev/fd/1" or "/proc/self/fd/1";

    /// <summary>Commits outputs in order, so that all of them last through a power cut.</summary>
    public static void CommitAll(IReadOnlyList<Output> outputs)
    {
        PendingFile.CommitAll([.. outputs.Select(output => output._file).OfType<PendingFile>()]);
        if (outputs.Any(output => output._file is null) && !OperatingSystem.IsWindows())
            RandomAccess.FlushToDisk(new SafeFileHandle(1, ownsHandle: false)); // It may be redirected to a file.
    }

    public void Commit(bool flushToDisk = false)
    {
        if (flushToDisk)
            CommitAll([this]);
        else
            _file?.Commit();
    }

    public void Dispose() => _file?.Dispose();

    /// <summary>Refuses an output that is one of the inputs, under whatever name.</summary>
    public static void ThrowIfInput(string path, IEnumerable<string?> inputs)
    {
        foreach (string? input in inputs)
        {
            string? location = input == "-" ? new Input(input).Location : input;
            if (location is not (null or "") && PendingFile.WouldReplace(path, location))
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
