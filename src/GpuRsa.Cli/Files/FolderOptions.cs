using System.CommandLine;
using GpuRsa.Cli.Options;
using GpuRsa.Cli.Terminal;

namespace GpuRsa.Cli.Files;

/// <summary>Where a folder is mirrored, and what may be replaced there.</summary>
internal static class FolderOptions
{
    public static Option<bool> Update { get; } = new("--update")
    {
        Description = "In a folder, redo each output that is older than its input or has an impossible length.",
    };

    public static void ThrowIfMisused(ParseResult parsed, Input input)
    {
        if (!parsed.GetValue(Update))
            return;
        if (parsed.GetValue(SharedOptions.Force))
            throw CliException.Usage("--update replaces stale outputs, and --force all", "give one of them");
        if (!input.IsFolder)
            throw CliException.Usage(
                $"--update is for a folder, and {input.Name} is none", "replace one file with --force");
    }

    public static ExistingOutputs Existing(ParseResult parsed) =>
        parsed.GetValue(SharedOptions.Force) ? ExistingOutputs.Replace
        : parsed.GetValue(Update) ? ExistingOutputs.Update
        : ExistingOutputs.Keep;

    /// <summary>The folder that -o names.</summary>
    /// <param name="parsed">The command line.</param>
    /// <param name="input">The folder that is read.</param>
    /// <param name="rename">An output's name from its input's.</param>
    /// <param name="inputs">Other files that the command reads, and so must never replace.</param>
    public static string Target(ParseResult parsed, Input input, Func<string, string> rename, string[] inputs)
    {
        string? folder = parsed.GetValue(SharedOptions.Output);
        if (folder is null or "" or "-")
            throw CliException.Usage($"{input.Name} is a folder", "name the folder to write with -o");
        if (Existing(parsed) == ExistingOutputs.Keep)
            return folder;
        foreach (string file in input.Files())
        {
            string output = Path.Join(folder, Path.GetDirectoryName(file), rename(Path.GetFileName(file)));
            Output.ThrowIfInput(output, inputs);
        }
        return folder;
    }
}
