using GpuRsa.Cli.Terminal;

namespace GpuRsa.Cli.Files;

/// <summary>Tells what became of many files: a line for each that needs attention, and one with the counts.</summary>
/// <param name="Verb">As in "cannot encrypt".</param>
/// <param name="Done">As in "3 files encrypted".</param>
internal sealed record FileReport(string Verb, string Done)
{
    public string Skipped { get; init; } = "whose output exists (--force replaces it)";

    public string Ignored { get; init; } = "it is a link, a device, a pipe or an unfinished output";

    /// <summary>Words one file's failure.</summary>
    public Func<Exception, string, CliException> Explain { get; init; } = CliException.From;

    /// <summary>Runs the work under a progress bar, and returns the exit code.</summary>
    public int Run(Func<IProgress<FileProgress>?, IReadOnlyList<FileResult>> work)
    {
        IReadOnlyList<FileResult> results;
        using (ProgressBar? bar = ProgressBar.Start())
            results = work(bar);

        int done = 0, skipped = 0, ignored = 0, failed = 0;
        foreach (FileResult result in results)
        {
            _ = result.Status switch { FileStatus.Done => done++, FileStatus.Skipped => skipped++, FileStatus.Ignored => ignored++, _ => failed++ };
            if (result.Status == FileStatus.Ignored)
                Messages.Note($"gpursa: left out '{result.Path}': {Ignored}");
            if (result.Error is not null)
                Messages.Report(Explain(result.Error, $"cannot {Verb} '{result.Path}'"));
        }
        if (results is not [{ Status: FileStatus.Failed }])
        {
            Messages.Note($"{Messages.Count(done, "file")} {Done}" + (skipped > 0 ? $", {skipped:N0} skipped {Skipped}" : "") +
                (ignored > 0 ? $", {ignored:N0} left out" : "") + (failed > 0 ? $", {failed:N0} failed" : ""));
        }
        return failed > 0 ? ExitCode.Failed : ExitCode.Done;
    }
}
