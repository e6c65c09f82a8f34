using System.CommandLine;
using System.Text.Json;
using GpuRsa.Cli.Files;
using GpuRsa.Cli.Keys;
using GpuRsa.Cli.Options;
using GpuRsa.Cli.Terminal;

namespace GpuRsa.Cli.Commands;

/// <summary>gpursa inspect: what an encrypted file shows without a private key.</summary>
internal static class InspectCommand
{
    private static readonly Argument<string?> Source = new("FILE")
    {
        Description = "The encrypted file; standard input by default.",
        Arity = ArgumentArity.ZeroOrOne,
    };

    private static readonly Option<string[]> Identity =
        new("--identity", "-i") { HelpName = "KEY", Description = "A private key file, in any form." };

    public static Command Create()
    {
        var command = new CliCommand(
            "inspect", "Show an encrypted file's scheme, length and recipients, and which of the given keys fit.",
            "gpursa inspect notes.txt.age",
            "gpursa inspect -R alice.pub -R bob.pub --json notes.txt.age")
        {
            Source, KeyOptions.RecipientsFile, KeyOptions.Recipient, Identity, SharedOptions.Json, ReportOptions.Quiet,
            SharedOptions.PasswordFile,
        };
        command.SetAction(Run);
        return command;
    }

    private static int Run(ParseResult parsed)
    {
        Input input = new(parsed, Source);
        input.ThrowIfSharedWith([.. KeyOptions.Paths(parsed), .. parsed.GetValue(Identity) ?? []]);
        if (input.IsFolder)
            throw CliException.Usage($"{input.Name} is a folder", "name one encrypted file");
        List<ListedKey> keys = Keys(parsed);
        return input.Attempt("inspect", () =>
        {
            using Stream source = input.Open();
            long? fileLength = source.CanSeek ? source.Length - source.Position : null;
            input.PromptIfTyped();
            EncryptedFile file = EncryptedFile.Open(source);

            // Whom a file was for is worth knowing even if it was cut short.
            (long Min, long Max)? length = null;
            try
            {
                length = file.MeasurePlaintext(Interruption.Token);
            }
            finally
            {
                if (parsed.GetValue(SharedOptions.Json))
                    JsonOutput.Print(json => WriteJson(json, input, file, fileLength, length, keys));
                else if (!parsed.GetValue(ReportOptions.Quiet))
                    Print(file, fileLength, length, keys);
            }
            return ExitCode.Done;
        });
    }

    private static List<ListedKey> Keys(ParseResult parsed)
    {
        bool hasPublic = parsed.GetResult(KeyOptions.RecipientsFile) is not null
            || parsed.GetResult(KeyOptions.Recipient) is not null;
        List<ListedKey> keys = hasPublic ? KeyOptions.Signers(parsed) : [];
        foreach (string path in parsed.GetValue(Identity) ?? [])
            keys.AddRange(KeyInput.PublicHalves(parsed, path).Select(key => new ListedKey(key, $"'{path}'")));
        return keys;
    }

    private static string SchemeOf(EncryptedFile file) => file.Format.Scheme == FileScheme.Age ? "age" : "blocks";

    private static void Print(
        EncryptedFile file, long? fileLength, (long Min, long Max)? length, List<ListedKey> keys)
    {
        Messages.Print($"Scheme:    {SchemeOf(file)}{(file.Format.Armored ? ", armored" : "")}");
        if (fileLength is not null)
            Messages.Print($"File:      {fileLength} bytes");
        if (length is (long least, long most))
            Messages.Print($"Plaintext: {(least == most ? "" : $"{least} to ")}{most} bytes");
        foreach (FileRecipient recipient in file.Recipients)
        {
            string details = recipient.Tag is null ? "" : $" {recipient.Tag}, {recipient.KeySize} bits";
            Messages.Print($"Recipient: {recipient.Kind}{details}");
        }
        foreach ((RsaPublicKey key, string place) in keys)
            Messages.Print(
                $"Key:       {key.Fingerprint}, from {place}, {(file.IsFor(key) ? "fits" : "does not fit")}");
    }

    private static void WriteJson(
        Utf8JsonWriter json, Input input, EncryptedFile file, long? fileLength, (long Min, long Max)? length,
        List<ListedKey> keys)
    {
        json.WriteText("path", input.Path ?? "-");
        json.WriteString("scheme", SchemeOf(file));
        json.WriteBoolean("armored", file.Format.Armored);
        json.WriteNumberOrNull("fileLength", fileLength);
        json.WriteNumberOrNull("minPlaintextLength", length?.Min);
        json.WriteNumberOrNull("maxPlaintextLength", length?.Max);
        json.WriteObjects("recipients", file.Recipients, recipient =>
        {
            json.WriteText("kind", recipient.Kind);
            json.WriteText("tag", recipient.Tag);
            json.WriteNumberOrNull("bits", recipient.KeySize);
        });
        json.WriteObjects("keys", keys, listed =>
        {
            json.WriteString("fingerprint", listed.Key.Fingerprint);
            json.WriteText("from", listed.Place);
            json.WriteBoolean("fits", file.IsFor(listed.Key));
        });
    }
}
