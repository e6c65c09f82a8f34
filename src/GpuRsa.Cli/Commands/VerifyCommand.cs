using System.CommandLine;
using System.Security.Cryptography;
using GpuRsa.Cli.Files;
using GpuRsa.Cli.Keys;
using GpuRsa.Cli.Options;
using GpuRsa.Cli.Terminal;

namespace GpuRsa.Cli.Commands;

/// <summary>gpursa verify: checks each file against the signature beside it.</summary>
internal static class VerifyCommand
{
    public static Command Create()
    {
        var command = new CliCommand("verify", "Check files against their signatures. The exit code is 0 only if all match.",
            "gpursa verify -R key.pem.pub release.tar.gz",
            "gpursa verify -R key.pem.pub --padding pkcs1 dist/*")
        {
            SignatureOptions.Files, KeyOptions.RecipientsFile, KeyOptions.Recipient, SignatureOptions.Padding, EngineChoice.Backend, SharedOptions.PasswordFile,
        };
        command.SetAction(Run);
        return command;
    }

    private static int Run(ParseResult parsed)
    {
        string[] paths = SignatureOptions.Paths(parsed);
        if (KeyOptions.Recipients(parsed) is not [RsaPublicKey key])
            throw CliException.Usage("a signature is by one key, and several are named", "name the signer's key alone");

        // OpenSSL's salt is as long as the key allows or as the hash, depending on its version.
        bool isPss = SignatureOptions.IsPss(parsed);
        SignaturePadding padding = isPss ? new PssPadding(PssPadding.AnySaltLength) : RSASignaturePadding.Pkcs1;
        string hint = $"check the file, its .sig and the key, or try --padding {(isPss ? "pkcs1" : "pss")}";
        FileReport report = SignatureOptions.Report("verify", "verified") with
        {
            Explain = (error, action) => error is CryptographicException ? new($"{action}: {CliException.Clause(error.Message)}", hint) : CliException.From(error, action),
        };
        using RsaEngine engine = EngineChoice.Create(parsed, new(key.KeySize, paths.Length, IsPrivate: false));
        return report.Run(progress => FileSignatures.Verify(engine, key, paths, SignatureOptions.Hash, padding, progress, Interruption.Token));
    }
}
