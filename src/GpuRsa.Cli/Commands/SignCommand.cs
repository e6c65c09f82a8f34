using System.CommandLine;
using System.Security.Cryptography;
using GpuRsa.Cli.Files;
using GpuRsa.Cli.Keys;
using GpuRsa.Cli.Options;
using GpuRsa.Cli.Terminal;

namespace GpuRsa.Cli.Commands;

/// <summary>gpursa sign: writes a signature beside each file.</summary>
internal static class SignCommand
{
    public static Command Create()
    {
        var command = new CliCommand("sign", "Sign files with SHA-256, writing FILE.sig beside each.",
            "gpursa sign -i key.pem release.tar.gz",
            "gpursa sign -i key.pem --padding pkcs1 --force dist/*")
        {
            SignatureOptions.Files, KeyOptions.Identity, SignatureOptions.Padding,
            SharedOptions.Force, EngineChoice.Backend, SharedOptions.PasswordFile, SharedOptions.AllowWeakKey,
        };
        command.SetAction(Run);
        return command;
    }

    private static int Run(ParseResult parsed)
    {
        string[] paths = SignatureOptions.Paths(parsed);
        if (parsed.GetRequiredValue(KeyOptions.Identity) is not [string keyPath])
            throw CliException.Usage("a signature is by one key", "give -i once");
        using RsaPrivateKey key = KeyInput.Private(parsed, keyPath);
        KeyOptions.ThrowIfWeak(parsed, [key.PublicKey]);

        RSASignaturePadding padding = SignatureOptions.IsPss(parsed) ? RSASignaturePadding.Pss : RSASignaturePadding.Pkcs1;
        using RsaEngine engine = EngineChoice.Create(parsed, new(key.PublicKey.KeySize, paths.Length, IsPrivate: true));
        FileReport report = SignatureOptions.Report("sign", "signed") with
        {
            Explain = (error, action) => CliException.IsAlreadyExists(error)
                ? new($"{action}: {CliException.Clause(error.Message)}", "replace it with --force")
                : CliException.From(error, action),
        };
        return report.Run(progress =>
            FileSignatures.Sign(engine, key, paths, SignatureOptions.Hash, padding, parsed.GetValue(SharedOptions.Force), progress, Interruption.Token));
    }
}
