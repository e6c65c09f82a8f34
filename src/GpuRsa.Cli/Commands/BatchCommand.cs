using System.CommandLine;
using System.Security.Cryptography;
using GpuRsa.Cli.Files;
using GpuRsa.Cli.Keys;
using GpuRsa.Cli.Options;
using GpuRsa.Cli.Records;
using GpuRsa.Cli.Terminal;

namespace GpuRsa.Cli.Commands;

/// <summary>gpursa batch: bare RSA values, one a line.</summary>
internal static class BatchCommand
{
    private static readonly Argument<string?> Source = new("FILE")
    {
        Description = "The records, one a line; standard input by default.",
        Arity = ArgumentArity.ZeroOrOne,
    };

    public static Command Create() => new CliCommand("batch",
        "Encrypt, decrypt, rewrap, sign or verify bare RSA values, one a line.",
        "gpursa batch encrypt -R key.pem.pub --text -o cards.b64 cards.txt",
        "gpursa batch decrypt -i key.pem --text cards.b64",
        "gpursa batch sign --help")
    {
        Complete(Encrypt, new("encrypt", "Encrypt each line.",
            "gpursa batch encrypt -R key.pem.pub --text -o cards.b64 cards.txt",
            "gpursa batch encrypt -R key.pem.pub --encoding binary -o session.enc session.key")
        {
            KeyOptions.RecipientsFile, KeyOptions.Recipient, RecordOptions.PaddingToEncrypt, RecordOptions.Label,
            RecordOptions.Text, SharedOptions.AllowWeakKey,
        }),
        Complete(Decrypt, new("decrypt", "Decrypt each line.",
            "gpursa batch decrypt -i key.pem --text cards.b64",
            "gpursa batch decrypt -i key.pem --mgf1-hash sha1 -o keys.b64 from-java.b64")
        {
            KeyOptions.Identity, RecordOptions.PaddingToDecrypt, RecordOptions.Label, RecordOptions.Text,
        }),
        Complete(Rewrap, new("rewrap", "Decrypt each line, and encrypt it to a new key with the same padding.",
            "gpursa batch rewrap -i old.pem -R new.pem.pub -o new.b64 old.b64")
        {
            KeyOptions.Identity, KeyOptions.RecipientsFile, KeyOptions.Recipient, RecordOptions.PaddingToDecrypt,
            RecordOptions.Label, SharedOptions.AllowWeakKey,
        }),
        Complete(Sign, new("sign", "Sign each line.",
            "gpursa batch sign -i key.pem --text -o signatures.b64 serials.txt",
            "gpursa batch sign -i key.pem --prehashed --encoding hex --padding pkcs1 hashes.hex")
        {
            KeyOptions.Identity, RecordOptions.PaddingToSign, RecordOptions.Prehashed, RecordOptions.Text,
            SharedOptions.AllowWeakKey,
        }),
        Complete(Verify, new("verify", "Print valid or invalid for each line: a message, a tab and its signature.",
            "paste serials.txt signatures.b64 | gpursa batch verify -R key.pem.pub --text")
        {
            KeyOptions.RecipientsFile, KeyOptions.Recipient, RecordOptions.PaddingToSign, RecordOptions.Prehashed,
            RecordOptions.Text,
        }),
    };

    /// <summary>Adds what every subcommand takes.</summary>
    private static CliCommand Complete(Func<ParseResult, RecordRun, int> work, CliCommand command)
    {
        command.Add(Source);
        Option[] shared =
        [
            HashChoice.Hash, RecordOptions.Mgf1Hash, RecordOptions.Encoding, ReportOptions.Quiet,
            SharedOptions.Output, SharedOptions.Force, EngineChoice.Backend, SharedOptions.PasswordFile,
        ];
        Array.ForEach(shared, command.Add);
        command.SetAction(parsed => Run(parsed, command.Name, work));
        return command;
    }

    private static int Run(ParseResult parsed, string verb, Func<ParseResult, RecordRun, int> work)
    {
        Input input = new(parsed, Source);
        input.ThrowIfSharedWith(KeyOptions.Paths(parsed));
        if (input.IsFolder)
            throw CliException.Usage($"{input.Name} is a folder", $"name a file, or see 'gpursa {verb} --help'");
        return input.Attempt(verb, () =>
        {
            using Stream source = input.Open();
            using Output output =
                Output.Open(parsed, ownerOnly: verb == "decrypt", [input.Location, .. KeyOptions.Paths(parsed)]);
            return work(parsed, new(parsed, input, source, output));
        });
    }

    private static int Encrypt(ParseResult parsed, RecordRun run)
    {
        EncryptionPadding padding = RecordOptions.ForEncryption(parsed, RecordOptions.PaddingToEncrypt);
        RsaPublicKey key = OneOf(KeyOptions.Recipients(parsed));
        KeyOptions.ThrowIfWeak(parsed, [key]);
        RecordOperation operation = RecordOperation.Encrypt(key, padding);
        return run.IsOneMessage ? run.Whole(operation) : run.Each(operation);
    }

    private static int Decrypt(ParseResult parsed, RecordRun run)
    {
        EncryptionPadding padding = RecordOptions.ForEncryption(parsed, RecordOptions.PaddingToDecrypt);
        using RsaPrivateKey key = OnePrivateKey(parsed);
        return run.Each(RecordOperation.Decrypt(key, padding));
    }

    private static int Rewrap(ParseResult parsed, RecordRun run)
    {
        EncryptionPadding padding = RecordOptions.ForEncryption(parsed, RecordOptions.PaddingToDecrypt);
        RsaPublicKey newKey = OneOf(KeyOptions.Recipients(parsed));
        KeyOptions.ThrowIfWeak(parsed, [newKey]);
        using RsaPrivateKey key = OnePrivateKey(parsed);
        return run.Each(RecordOperation.Rewrap(key, newKey, padding));
    }

    private static int Sign(ParseResult parsed, RecordRun run)
    {
        SignaturePadding padding = RecordOptions.ForSignatures(parsed, PssPadding.SaltLengthOfHash);
        HashAlgorithmName hash = HashChoice.HashOf(parsed);
        bool isPrehashed = parsed.GetValue(RecordOptions.Prehashed);
        using RsaPrivateKey key = OnePrivateKey(parsed);
        KeyOptions.ThrowIfWeak(parsed, [key.PublicKey]);

        // One message may have any length, so it is hashed as it is read.
        return run.IsOneMessage
            ? run.Whole(RecordOperation.Sign(key, hash, padding, isPrehashed: true), isPrehashed ? null : hash)
            : run.Each(RecordOperation.Sign(key, hash, padding, isPrehashed));
    }

    private static int Verify(ParseResult parsed, RecordRun run)
    {
        if (RecordOptions.Blocks(parsed) == FieldEncoding.Binary)
            throw CliException.Usage("a binary signature cannot share a line", "use base64 or hex, or 'gpursa verify'");
        SignaturePadding padding = RecordOptions.ForSignatures(parsed, PssPadding.AnySaltLength);
        bool isPrehashed = parsed.GetValue(RecordOptions.Prehashed);
        RsaPublicKey key = OneOf(KeyOptions.Signers(parsed).Select(signer => signer.Key));
        return run.Each(RecordOperation.Verify(key, HashChoice.HashOf(parsed), padding, isPrehashed));
    }

    private static RsaPublicKey OneOf(IEnumerable<RsaPublicKey> keys) => keys.ToArray() is [RsaPublicKey key]
        ? key
        : throw CliException.Usage("a bare value does not say which key it is for", "name one public key");

    private static RsaPrivateKey OnePrivateKey(ParseResult parsed) =>
        parsed.GetRequiredValue(KeyOptions.Identity) is [string path]
            ? KeyInput.Private(parsed, path)
            : throw CliException.Usage("a bare value does not say which key it is for", "give -i once");
}
