using System.CommandLine;
using GpuRsa.Cli.Files;
using GpuRsa.Cli.Keys;
using GpuRsa.Cli.Options;
using GpuRsa.Cli.Terminal;

namespace GpuRsa.Cli.Commands;

/// <summary>gpursa rewrap: moves age files to a new key by replacing their headers.</summary>
internal static class RewrapCommand
{
    private static readonly Argument<string?> Source = new("FILE|FOLDER")
    {
        Description = "The age files to move; standard input by default.",
        Arity = ArgumentArity.ZeroOrOne,
    };

    public static Command Create()
    {
        var command = new CliCommand(
            "rewrap", "Move age files to a new key without decrypting them: to -o, or in place with --force.",
            "gpursa rewrap -i old.pem -R new.pem.pub -o moved.age notes.txt.age",
            "gpursa rewrap -i old.pem -R new.pem.pub --force locked")
        {
            Source, KeyOptions.Identity, KeyOptions.RecipientsFile, KeyOptions.Recipient, SharedOptions.Output,
            SharedOptions.Force, FolderOptions.Update, SharedOptions.Json, ReportOptions.Quiet,
            EngineChoice.Backend, SharedOptions.PasswordFile, SharedOptions.AllowWeakKey,
        };
        command.SetAction(Run);
        return command;
    }

    private static int Run(ParseResult parsed)
    {
        Input input = new(parsed, Source);
        FolderOptions.ThrowIfMisused(parsed, input);
        input.ThrowIfSharedWith(KeyOptions.Paths(parsed));
        string? outputPath = parsed.GetValue(SharedOptions.Output);
        bool inPlace = outputPath is null && input.Path is not null;
        if (inPlace && !parsed.GetValue(SharedOptions.Force))
            throw CliException.Usage(
                $"there is nowhere to write {input.Name}", "name an output with -o, or rewrap in place with --force");

        List<RsaPublicKey> recipients = KeyOptions.Recipients(parsed);
        KeyOptions.ThrowIfWeak(parsed, recipients);
        using PrivateKeys keys = KeyOptions.Identities(parsed);
        FileReport report = new(parsed, "rewrap", "rewrapped");
        return input.Attempt("rewrap", () =>
        {
            long operations = input.IsFolder ? WorkEstimate.OfFolder(input, _ => null) : 1;
            using RsaEngine engine = EngineChoice.Create(parsed, new(keys.KeySize, operations, IsPrivate: true));
            if (inPlace)
            {
                report =
                    report with { Skipped = "as already for the new key and not the old", Explain = ExplainInPlace };
                return report.Run(progress =>
                    EncryptedFolder.RewrapInPlace(engine, keys, recipients, input.Path!, progress, Interruption.Token));
            }
            if (!input.IsFolder)
                return report.RunOne(input, outputPath, () => RewrapFile(parsed, input, engine, keys, recipients));
            string target = FolderOptions.Target(parsed, input, path => path, KeyOptions.Paths(parsed));
            return report.Run(progress =>
                EncryptedFolder.Rewrap(
                    engine, keys, recipients, input.Path!, target, FolderOptions.Existing(parsed), progress,
                    Interruption.Token));
        });
    }

    // An I/O exception with no code from the system is the library's own refusal to replace the file.
    private static CliException ExplainInPlace(Exception error, string action) =>
        error.GetType() == typeof(IOException) && error.HResult == new IOException().HResult
            ? new(
                $"{action}: {CliException.Clause(error.Message)}",
                "try again later or as its owner, or write a copy with -o")
            : CliException.From(error, action);

    private static void RewrapFile(
        ParseResult parsed, Input input, RsaEngine engine, PrivateKeys keys, List<RsaPublicKey> recipients)
    {
        using Stream source = input.Open();
        using Output output = Output.Open(parsed, ownerOnly: false, [input.Location, .. KeyOptions.Paths(parsed)]);
        input.PromptIfTyped();
        EncryptedFile file = EncryptedFile.Open(source);
        if (output.IsShown && !file.Format.Armored)
            throw CliException.Usage("the file is binary, and would garble the terminal", "write it to a file with -o");
        using (ProgressBar? bar = ReportOptions.StartBar(parsed, output.IsTerminal || input.IsTyped))
            file.Rewrap(engine, keys, recipients, output.Stream, bar, Interruption.Token);
        output.Commit(flushToDisk: true);
    }
}
