using System.CommandLine;
using System.Security.Cryptography;
using GpuRsa.Cli.Files;
using GpuRsa.Cli.Keys;
using GpuRsa.Cli.Options;
using GpuRsa.Cli.Terminal;

namespace GpuRsa.Cli.Commands;

/// <summary>gpursa verify: checks each file against its signature, which may be by any of the keys.</summary>
internal static class VerifyCommand
{
    private static readonly Option<string> Signature = new("--signature", "-s")
    {
        HelpName = "SIG",
        Description = "Read the signature of the one file from here. Either may be -, for a pipe.",
    };

    public static Command Create()
    {
        var command = new CliCommand(
            "verify", "Check files against signatures by any of the keys. The exit code is 0 only if all match.",
            "gpursa verify -R key.pem.pub release.tar.gz",
            "gpursa verify -R old.pub -R new.pub --padding pkcs1 dist/*",
            "gpursa verify -R key.pem.pub --hash sha512 --signature photos.sig photos.tar")
        {
            SignatureOptions.Files, KeyOptions.RecipientsFile, KeyOptions.Recipient, Signature,
            SignatureOptions.Padding, HashChoice.Hash, SharedOptions.Json, ReportOptions.Quiet,
            EngineChoice.Backend, SharedOptions.PasswordFile,
        };
        command.SetAction(Run);
        return command;
    }

    private static int Run(ParseResult parsed)
    {
        string? signaturePath = parsed.GetValue(Signature);
        Input? input = signaturePath is null ? null : SignatureOptions.OnlyInput(parsed, signaturePath);
        string[] paths = input is null ? SignatureOptions.Paths(parsed) : [input.Path ?? "-"];
        input?.ThrowIfSharedWith([signaturePath!, .. KeyOptions.Paths(parsed)]);

        List<ListedKey> signers = [.. KeyOptions.Signers(parsed).DistinctBy(signer => signer.Key.Fingerprint)];
        List<RsaPublicKey> keys = signers.ConvertAll(signer => signer.Key);
        FileReport report = new(parsed, "verify", "verified")
        {
            NeedsAFile = true,
            SignerPlaces = signers.ToDictionary(signer => signer.Key.Fingerprint, signer => signer.Place),
            Explain = (error, action) => error is FileSignatureException refusal
                ? new($"{action}: {CliException.Clause(error.Message)}", NextStep(refusal.Problem))
                : CliException.From(error, action),
        };

        // OpenSSL's salt is as long as the key allows or as the hash, depending on its version.
        SignaturePadding padding = SignatureOptions.IsPss(parsed)
            ? new PssPadding(PssPadding.AnySaltLength)
            : RSASignaturePadding.Pkcs1;
        HashAlgorithmName hash = HashChoice.HashOf(parsed);
        using RsaEngine engine =
            EngineChoice.Create(parsed, new(keys[0].KeySize, (long)paths.Length * keys.Count, IsPrivate: false));
        return report.Run(progress => input is null
            ? FileSignatures.Verify(engine, keys, paths, hash, padding, progress, Interruption.Token)
            : [VerifyOne(input, signaturePath!, (source, signature) =>
                FileSignatures.VerifyStream(
                    engine, keys, source, signature, hash, padding, progress, Interruption.Token))]);
    }

    private static FileResult VerifyOne(Input input, string signaturePath, Func<Stream, Stream, RsaPublicKey> verify)
    {
        FileResult result = new(input.Path ?? "-", FileStatus.Failed);
        try
        {
            using Stream source = input.Open(), signature = OpenSignature(new(signaturePath));
            input.PromptIfTyped();
            return result with { Status = FileStatus.Done, Signer = verify(source, signature) };
        }
        catch (Exception error)
            when (error is IOException or UnauthorizedAccessException or FileSignatureException or CliException)
        {
            return result with { Error = error };
        }
    }

    private static Stream OpenSignature(Input signature)
    {
        if (signature.IsFolder)
            throw new CliException($"cannot read the signature {signature.Name}: it is a folder", "name a file");
        try
        {
            signature.PromptIfTyped();
            return signature.Open();
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException)
        {
            throw CliException.From(error, $"cannot read the signature {signature.Name}");
        }
    }

    private static string NextStep(FileSignatureProblem problem) => problem switch
    {
        FileSignatureProblem.OtherContent => "check that this is the file that was signed, and that nothing changed it",
        FileSignatureProblem.OtherKey => "check the key and the signature",
        FileSignatureProblem.OtherHashOrPadding => "if you trust those, name them with --padding and --hash",
        _ => "check that this is the right signature, and that it was copied whole",
    };
}
