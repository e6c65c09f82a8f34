using System.CommandLine;
using System.Text.Json;
using GpuRsa.Cli.Options;
using GpuRsa.Cli.Terminal;

namespace GpuRsa.Cli.Files;

/// <summary>
/// Tells what became of files: a line for each that needs attention, and then the counts, or all of it as JSON.
/// </summary>
/// <param name="Parsed">The command line.</param>
/// <param name="Verb">As in "cannot encrypt".</param>
/// <param name="Done">As in "3 files encrypted".</param>
internal sealed record FileReport(ParseResult Parsed, string Verb, string Done)
{
    public string Skipped { get; init; } = "whose output exists (--force replaces it)";

    /// <summary>Words one file's failure.</summary>
    public Func<Exception, string, CliException> Explain { get; init; } = CliException.From;

    /// <summary>Where the command line names each key that may have signed.</summary>
    public IReadOnlyDictionary<string, string> SignerPlaces { get; init; } = new Dictionary<string, string>();

    /// <summary>For files that are named one by one: it is a failure if all are left out.</summary>
    public bool NeedsAFile { get; init; }

    private bool IsJson => Parsed.GetValue(SharedOptions.Json);

    private bool IsTalkative => !IsJson && !Parsed.GetValue(ReportOptions.Quiet);

    /// <summary>Runs work on many files under a progress bar, and returns the exit code.</summary>
    public int Run(Func<IProgress<FileProgress>?, IReadOnlyList<FileResult>> work)
    {
        IReadOnlyList<FileResult> results;
        using (ProgressBar? bar = ReportOptions.StartBar(Parsed))
            results = work(bar);
        return Tell(results, withCounts: results is not [{ Status: FileStatus.Failed }]);
    }

    /// <summary>Runs work on one file or stream, of which a success is told only as JSON.</summary>
    /// <param name="input">What is read.</param>
    /// <param name="outputPath">What is written: null or "-" for standard output.</param>
    /// <param name="work">Throws on failure.</param>
    public int RunOne(Input input, string? outputPath, Action work)
    {
        if (IsJson && Output.IsStandard(outputPath))
            throw CliException.Usage(
                "--json and the result would both go to standard output", "write the result to a file with -o");
        FileResult result = new(input.Path ?? "-", FileStatus.Done);
        try
        {
            input.Attempt(Verb, () =>
            {
                work();
                return ExitCode.Done;
            });
        }
        catch (CliException failure) when (failure.ExitCode == ExitCode.Failed)
        {
            result = result with { Status = FileStatus.Failed, Error = failure };
        }
        return Tell([result], withCounts: false);
    }

    private static bool IsStale(FileResult result) => result is { Status: FileStatus.Skipped, Reason: not null };

    private static int Count(IReadOnlyList<FileResult> results, FileStatus status) =>
        results.Count(result => result.Status == status);

    private int Tell(IReadOnlyList<FileResult> results, bool withCounts)
    {
        foreach (FileResult result in results)
            TellOne(result);
        if (IsJson)
            JsonOutput.Print(json => WriteJson(json, results));
        if (NeedsAFile && results.All(result => result.Status == FileStatus.Ignored))
            throw new CliException(
                $"there is no file to {Verb}", "name a regular file, or read a pipe with --signature");
        if (IsTalkative && withCounts)
            Messages.Note(Counts(results));
        return Count(results, FileStatus.Failed) > 0 ? ExitCode.Failed : ExitCode.Done;
    }

    private void TellOne(FileResult result)
    {
        if (result.Error is not null)
            Messages.Report(Failure(result, result.Error));
        else if (IsStale(result))
            WarnOfStale(result.Path, result.Reason!);
        else if (IsTalkative && result.Reason is not null)
            Messages.Note($"gpursa: left out '{result.Path}': {CliException.Clause(result.Reason)}");
        else if (IsTalkative && result.Signer is { Fingerprint: string signer } && SignerPlaces.Count > 1)
            Messages.Print($"'{result.Path}' is signed by {signer}, from {SignerPlaces[signer]}");
    }

    private static void WarnOfStale(string path, string reason)
    {
        // Only the wording of the library's reason, in Rerun, tells that --update would leave this output too.
        bool isEdited = reason.EndsWith("edited.", StringComparison.Ordinal);
        string hint = isEdited ? "to redo it, delete that first" : "redo it with --update";
        Messages.Note($"gpursa: skipped '{path}', but {CliException.Clause(reason)}; {hint}");
    }

    private CliException Failure(FileResult result, Exception error)
    {
        string name = result.Path == "-" ? "standard input" : $"'{result.Path}'";
        return Explain(error, $"cannot {Verb} {name}");
    }

    private string Counts(IReadOnlyList<FileResult> results)
    {
        int stale = results.Count(IsStale);
        (int Count, string Words)[] others =
        [
            (Count(results, FileStatus.Skipped) - stale, $"skipped {Skipped}"),
            (stale, "skipped whose output is stale"),
            (Count(results, FileStatus.Ignored), "left out"),
            (Count(results, FileStatus.Failed), "failed"),
        ];
        string done = $"{Messages.Count(Count(results, FileStatus.Done), "file")} {Done}";
        return done + string.Concat(
            others.Where(part => part.Count > 0).Select(part => $", {part.Count:N0} {part.Words}"));
    }

    private void WriteJson(Utf8JsonWriter json, IReadOnlyList<FileResult> results)
    {
        static string StatusOf(FileResult result) =>
            IsStale(result) ? "stale" : result.Status.ToString().ToLowerInvariant();

        json.WriteObjects("files", results, result =>
        {
            json.WriteText("path", result.Path);
            json.WriteString("status", StatusOf(result));
            string? reason = result.Error is null ? result.Reason : Failure(result, result.Error).Message;
            if (reason is not null)
                json.WriteText("reason", CliException.Clause(reason));
            if (result.Signer is not null)
                json.WriteString("signer", result.Signer.Fingerprint);
        });
        foreach (string status in (string[])["done", "skipped", "stale", "ignored", "failed"])
            json.WriteNumber(status, results.Count(result => StatusOf(result) == status));
    }
}
