using System.CommandLine;
using System.Security.Cryptography;
using GpuRsa.Cli.Files;
using GpuRsa.Cli.Keys;
using GpuRsa.Cli.Options;
using GpuRsa.Cli.Terminal;

namespace GpuRsa.Cli.Commands;

/// <summary>gpursa sign: writes a signature beside each file, or where it is told to.</summary>
internal static class SignCommand
{
    private static readonly Option<string> Signature = new("--signature", "-s", "--output", "-o")
    {
        HelpName = "SIG",
        Description = "Write the signature of the one file here. Either may be -, for a pipe.",
    };

    public static Command Create()
    {
        var command = new CliCommand("sign", "Sign files, writing FILE.sig beside each.",
            "gpursa sign -i key.pem release.tar.gz",
            "gpursa sign -i key.pem --padding pkcs1 --force dist/*",
            "tar c photos | gpursa sign -i key.pem --hash sha512 --signature photos.sig -")
        {
            SignatureOptions.Files, KeyOptions.Identity, Signature, SignatureOptions.Padding, HashChoice.Hash,
            SharedOptions.Force, SharedOptions.Json, ReportOptions.Quiet, EngineChoice.Backend,
            SharedOptions.PasswordFile, SharedOptions.AllowWeakKey,
        };
        command.SetAction(parsed => parsed.GetValue(Signature) is { } path ? SignOne(parsed, path) : SignEach(parsed));
        return command;
    }

    private static int SignEach(ParseResult parsed)
    {
        string[] paths = SignatureOptions.Paths(parsed), keyPaths = KeyOptions.Paths(parsed);
        bool force = parsed.GetValue(SharedOptions.Force);
        foreach (string path in force ? paths : [])
            Output.ThrowIfInput(path + SignatureOptions.Suffix, keyPaths);

        using RsaPrivateKey key = Key(parsed);
        using RsaEngine engine = EngineChoice.Create(parsed, new(key.PublicKey.KeySize, paths.Length, IsPrivate: true));
        FileReport report = new(parsed, "sign", "signed")
        {
            NeedsAFile = true,
            Explain = (error, action) => CliException.IsAlreadyExists(error)
                ? new($"{action}: {CliException.Clause(error.Message)}", "replace it with --force")
                : CliException.From(error, action),
        };
        HashAlgorithmName hash = HashChoice.HashOf(parsed);
        return report.Run(progress =>
            FileSignatures.Sign(engine, key, paths, hash, Padding(parsed), force, progress, Interruption.Token));
    }

    private static int SignOne(ParseResult parsed, string signaturePath)
    {
        Input input = SignatureOptions.OnlyInput(parsed, signaturePath);
        input.ThrowIfSharedWith(KeyOptions.Paths(parsed));
        return new FileReport(parsed, "sign", "signed").RunOne(input, signaturePath, () =>
        {
            using Stream source = input.Open();
            bool force = parsed.GetValue(SharedOptions.Force);
            using Output output =
                Output.Open(signaturePath, force, ownerOnly: false, [input.Location, .. KeyOptions.Paths(parsed)]);
            if (output.IsTerminal)
                throw CliException.Usage("a signature is binary, and would garble the terminal", "write it to a file");

            using RsaPrivateKey key = Key(parsed);
            using RsaEngine engine =
                EngineChoice.Create(parsed, new(key.PublicKey.KeySize, Operations: 1, IsPrivate: true));
            HashAlgorithmName hash = HashChoice.HashOf(parsed);
            input.PromptIfTyped();
            using (ProgressBar? bar = ReportOptions.StartBar(parsed, input.IsTyped))
                output.Stream.Write(
                    FileSignatures.SignStream(engine, key, source, hash, Padding(parsed), bar, Interruption.Token));
            output.Commit();
        });
    }

    private static RsaPrivateKey Key(ParseResult parsed)
    {
        if (parsed.GetRequiredValue(KeyOptions.Identity) is not [string path])
            throw CliException.Usage("a signature is by one key", "give -i once");
        RsaPrivateKey key = KeyInput.Private(parsed, path);
        KeyOptions.ThrowIfWeak(parsed, [key.PublicKey]);
        return key;
    }

    private static RSASignaturePadding Padding(ParseResult parsed) =>
        SignatureOptions.IsPss(parsed) ? RSASignaturePadding.Pss : RSASignaturePadding.Pkcs1;
}
