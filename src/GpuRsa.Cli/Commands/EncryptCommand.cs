using System.CommandLine;
using System.Text;
using GpuRsa.Cli.Files;
using GpuRsa.Cli.Keys;
using GpuRsa.Cli.Options;
using GpuRsa.Cli.Terminal;
using GpuRsa.Files.Schemes;

namespace GpuRsa.Cli.Commands;

/// <summary>gpursa encrypt: a file, a folder, standard input or text, for one or more public keys.</summary>
internal static class EncryptCommand
{
    private static readonly Argument<string?> Source = new("FILE|FOLDER")
    {
        Description = "What to encrypt; standard input by default.",
        Arity = ArgumentArity.ZeroOrOne,
    };
    private static readonly Option<string> Text = new("--text")
    {
        HelpName = "TEXT",
        Description = "Encrypt this text. Other users may see it in the list of processes.",
    };
    private static readonly Option<bool> Armor =
        new("--armor", "-a") { Description = "Write text that can be pasted, not binary." };

    private static readonly Option<string> Scheme = new Option<string>("--scheme")
    {
        Description = "age (the default) is fast and standard; blocks takes the whole file through RSA.",
    }.AcceptOnlyFromAmong("age", "blocks");

    public static Command Create()
    {
        var command = new CliCommand("encrypt", "Encrypt a file or a folder for one or more public keys.",
            "gpursa encrypt -R key.pem.pub -o notes.txt.age notes.txt",
            "gpursa encrypt -R alice.pub -R bob.pub -o locked photos",
            "gpursa encrypt -R key.pem.pub -a --text 'meet at noon'",
            "tar c photos | gpursa encrypt -R key.pem.pub --scheme blocks > photos.tar.rsa")
        {
            Source, KeyOptions.RecipientsFile, KeyOptions.Recipient, SharedOptions.Output, Armor, Scheme, Text,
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
        string? text = parsed.GetValue(Text);
        if (text is null)
            input.ThrowIfSharedWith(KeyOptions.Paths(parsed));
        else if (parsed.GetValue(Source) is not null)
            throw CliException.Usage(
                $"both --text and {input.Name} are given", "give one of them, and put quotes round text with spaces");

        FileScheme scheme = parsed.GetValue(Scheme) == "blocks" ? FileScheme.Blocks : FileScheme.Age;
        FileFormat format = new(scheme, parsed.GetValue(Armor));
        List<RsaPublicKey> recipients = KeyOptions.Recipients(parsed);
        if (format.Scheme == FileScheme.Blocks && recipients.Count > 1)
            throw CliException.Usage("the blocks scheme takes one recipient", "name one key, or leave out --scheme");
        KeyOptions.ThrowIfWeak(parsed, recipients);

        return input.IsFolder
            ? input.Attempt("encrypt", () => EncryptFolder(parsed, input, recipients, format))
            : Report(parsed).RunOne(
                input, parsed.GetValue(SharedOptions.Output),
                () => EncryptFile(parsed, input, text, recipients, format));
    }

    private static FileReport Report(ParseResult parsed) => new(parsed, "encrypt", "encrypted");

    private static void EncryptFile(
        ParseResult parsed, Input input, string? text, List<RsaPublicKey> recipients, FileFormat format)
    {
        using Stream source = text is null ? input.Open() : new MemoryStream(Encoding.UTF8.GetBytes(text));
        using Output output =
            Output.Open(parsed, ownerOnly: false, [text is null ? input.Location : null, .. KeyOptions.Paths(parsed)]);
        if (output.IsShown && !format.Armored)
            throw CliException.Usage(
                "an encrypted file is binary, and would garble the terminal",
                "write it to a file with -o, or as text with -a");
        if (text is null)
            input.PromptIfTyped();

        long operations = WorkEstimate.Of(source, BytesInBlock(recipients[0], format));
        using RsaEngine engine = EngineChoice.Create(parsed, new(recipients[0].KeySize, operations, IsPrivate: false));
        using (ProgressBar? bar = ReportOptions.StartBar(parsed, output.IsTerminal || (text is null && input.IsTyped)))
            EncryptedFile.Encrypt(engine, recipients, source, output.Stream, format, bar, Interruption.Token);
        output.Commit();
    }

    private static int EncryptFolder(ParseResult parsed, Input input, List<RsaPublicKey> recipients, FileFormat format)
    {
        string suffix = format.Scheme == FileScheme.Blocks ? Suffixes.Blocks : Suffixes.Age;
        string target = FolderOptions.Target(parsed, input, name => name + suffix, KeyOptions.Paths(parsed));
        long operations = WorkEstimate.OfFolder(input, _ => BytesInBlock(recipients[0], format));
        using RsaEngine engine = EngineChoice.Create(parsed, new(recipients[0].KeySize, operations, IsPrivate: false));
        return Report(parsed).Run(progress =>
            EncryptedFolder.Encrypt(
                engine, recipients, input.Path!, target, FolderOptions.Existing(parsed), format, progress,
                Interruption.Token));
    }

    /// <summary>Padding takes about a quarter of a block, which is near enough for an estimate.</summary>
    private static int? BytesInBlock(RsaPublicKey key, FileFormat format) =>
        format.Scheme == FileScheme.Blocks ? key.BlockSize * 3 / 4 : null;
}
