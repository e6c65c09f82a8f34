using System.CommandLine;
using GpuRsa.Cli.Files;
using GpuRsa.Cli.Keys;
using GpuRsa.Cli.Options;
using GpuRsa.Cli.Terminal;
using GpuRsa.Files.Schemes;

namespace GpuRsa.Cli.Commands;

/// <summary>gpursa decrypt: a file, a folder or standard input, in whichever format it is.</summary>
internal static class DecryptCommand
{
    private static readonly Argument<string?> Source = new("FILE|FOLDER")
    {
        Description = "What to decrypt; standard input by default.",
        Arity = ArgumentArity.ZeroOrOne,
    };

    public static Command Create()
    {
        var command = new CliCommand("decrypt", "Decrypt a file or a folder. The scheme is found from the content.",
            "gpursa decrypt -i key.pem -o notes.txt notes.txt.age",
            "gpursa decrypt -i key.pem -i older.pem -o photos locked",
            "gpursa decrypt -i key.pem photos.tar.rsa | tar x")
        {
            Source, KeyOptions.Identity, SharedOptions.Output, SharedOptions.Force, FolderOptions.Update,
            SharedOptions.Json, ReportOptions.Quiet, EngineChoice.Backend, SharedOptions.PasswordFile,
        };
        command.SetAction(Run);
        return command;
    }

    private static int Run(ParseResult parsed)
    {
        Input input = new(parsed, Source);
        FolderOptions.ThrowIfMisused(parsed, input);
        input.ThrowIfSharedWith(KeyOptions.Paths(parsed));
        return input.IsFolder
            ? input.Attempt("decrypt", () => DecryptFolder(parsed, input))
            : Report(parsed).RunOne(input, parsed.GetValue(SharedOptions.Output), () => DecryptFile(parsed, input));
    }

    private static FileReport Report(ParseResult parsed) => new(parsed, "decrypt", "decrypted");

    private static void DecryptFile(ParseResult parsed, Input input)
    {
        using Stream source = input.Open();
        using Output output = Output.Open(parsed, ownerOnly: true, [input.Location, .. KeyOptions.Paths(parsed)]);
        using PrivateKeys keys = KeyOptions.Identities(parsed);
        input.PromptIfTyped();
        EncryptedFile file = EncryptedFile.Open(source);

        int? blockSize = file.Format.Scheme == FileScheme.Blocks ? keys[0].PublicKey.BlockSize : null;
        long operations = WorkEstimate.Of(source, blockSize);
        using RsaEngine engine = EngineChoice.Create(parsed, new(keys.KeySize, operations, IsPrivate: true));
        using TextForTerminal? text = output.IsShown ? new() : null;
        using (ProgressBar? bar = ReportOptions.StartBar(parsed, output.IsTerminal || input.IsTyped))
            file.Decrypt(engine, keys, text ?? output.Stream, bar, Interruption.Token);
        text?.Show(output.Stream);
        output.Commit();
    }

    private static int DecryptFolder(ParseResult parsed, Input input)
    {
        string target = FolderOptions.Target(parsed, input, Suffixes.Remove, KeyOptions.Paths(parsed));
        using PrivateKeys keys = KeyOptions.Identities(parsed);
        long operations =
            WorkEstimate.OfFolder(input, suffix => suffix is Suffixes.Blocks ? keys[0].PublicKey.BlockSize : null);
        using RsaEngine engine = EngineChoice.Create(parsed, new(keys.KeySize, operations, IsPrivate: true));
        return Report(parsed).Run(progress =>
            EncryptedFolder.Decrypt(
                engine, keys, input.Path!, target, FolderOptions.Existing(parsed), progress, Interruption.Token));
    }
}
