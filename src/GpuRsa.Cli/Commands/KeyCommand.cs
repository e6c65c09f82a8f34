using System.CommandLine;
using System.Security.Cryptography;
using System.Text;
using System.Text.Json;
using GpuRsa.Cli.Files;
using GpuRsa.Cli.Keys;
using GpuRsa.Cli.Options;
using GpuRsa.Cli.Terminal;

namespace GpuRsa.Cli.Commands;

/// <summary>gpursa key: describes a key or a set of keys, or writes it in another form.</summary>
internal static class KeyCommand
{
    private const string Pem = "pem", Encrypted = "encrypted", Jwk = "jwk", Jwks = "jwks";

    private static readonly Dictionary<string, Formats> Forms = new()
    {
        [Pem] = new(PrivateKeyFormat.Pkcs8Pem, PublicKeyFormat.SpkiPem),
        ["der"] = new(PrivateKeyFormat.Pkcs8Der, PublicKeyFormat.SpkiDer),
        ["pkcs1"] = new(PrivateKeyFormat.Pkcs1Pem, PublicKeyFormat.Pkcs1Pem),
        ["pkcs1-der"] = new(PrivateKeyFormat.Pkcs1Der, PublicKeyFormat.Pkcs1Der),
        [Encrypted] = new(PrivateKeyFormat.Pkcs8Pem, null),
        ["ssh"] = new(null, PublicKeyFormat.OpenSsh),
        [Jwk] = new(PrivateKeyFormat.Jwk, PublicKeyFormat.Jwk),
        ["xml"] = new(PrivateKeyFormat.Xml, PublicKeyFormat.Xml),
        ["pss"] = new(null, PublicKeyFormat.PssSha384Pem),
        ["pss-der"] = new(null, PublicKeyFormat.PssSha384Der),
    };

    private static readonly Argument<string> File = new("FILE")
    {
        Description = "A key or a list of keys in any form, or - for standard input.",
        DefaultValueFactory = _ => "-",
    };

    private static readonly Option<bool> Public =
        new("--public") { Description = "Write the public half alone, as PEM unless --to says otherwise." };

    private static readonly Option<string> KeyId =
        new("--kid") { HelpName = "ID", Description = "Take the key of a JWK set that has this kid." };

    private static readonly Option<string> To = new Option<string>("--to")
    {
        HelpName = "FORM",
        Description = "Write the key as pem or der (PKCS #8 or SubjectPublicKeyInfo), pkcs1, pkcs1-der, "
            + "encrypted (PKCS #8 PEM under a passphrase), jwk or xml. Write its public half as ssh, or as pss "
            + "or pss-der (for Privacy Pass). Write every public half as jwks.",
    }.AcceptOnlyFromAmong([.. Forms.Keys, Jwks]);

    public static Command Create()
    {
        var command = new CliCommand("key", "Check a key and describe it, or convert it.",
            "gpursa key server.pfx",
            "gpursa key key.pem --public -o public.pem",
            "gpursa key putty.ppk --to pem -o key.pem",
            "gpursa key key.pem --to encrypted -o locked.pem",
            "cat old.pem new.pem | gpursa key --to jwks -o jwks.json",
            "gpursa key jwks.json --kid 2026-01 --to pem")
        {
            File, SharedOptions.Json, Public, To, KeyId, SharedOptions.Output,
            SharedOptions.PasswordFile, SharedOptions.Force,
        };
        command.SetAction(Run);
        return command;
    }

    private static void Run(ParseResult parsed)
    {
        string path = parsed.GetRequiredValue(File);
        bool json = parsed.GetValue(SharedOptions.Json);
        bool publicOnly = parsed.GetValue(Public);
        string? form = parsed.GetValue(To) ?? (publicOnly && !json ? Pem : null);
        if (json && form is not null)
            throw CliException.Usage(
                "--json describes a key, and --to converts it",
                "give one of them; '--to jwk' writes the key itself as JSON");
        if (publicOnly && form == Encrypted)
            throw CliException.Usage("only a private key can be encrypted", "leave out --public");

        string? keyId = parsed.GetValue(KeyId);
        IReadOnlyList<RsaKeyFile> all = form == Jwks ? KeyInput.List(parsed, path) : KeyInput.OneOrMore(parsed, path);
        try
        {
            if (form == Jwks)
                KeyRefusal.NotePassedOver((RsaKeyList)all, $"'{path}'");
            RsaKeyFile[] keys = [.. all.Where(key => keyId is null || key.KeyId == keyId)];
            if (keys.Length == 0)
                throw new CliException(
                    $"'{path}' has no RSA key with the kid '{keyId}'", "leave out --kid and --to to see its keys");

            if (form is null)
                Write(parsed, json ? KeyDescription.Json(keys, publicOnly) : KeyDescription.Text(keys));
            else if (form == Jwks)
                Write(parsed, RsaKeyList.ExportJwks(keys.Select(key => (key.PublicKey, key.KeyId))));
            else if (keys is [var key])
                Convert(parsed, key, form);
            else
                throw new CliException($"'{path}' holds several keys", "choose one with --kid, or write all as jwks");
        }
        finally
        {
            foreach (RsaKeyFile key in all)
                key.Dispose();
        }
    }

    private static void Write(ParseResult parsed, string text)
    {
        using Output output = Open(parsed, ownerOnly: false);
        output.Stream.Write(Encoding.UTF8.GetBytes(text));
        output.Commit();
    }

    private static void Convert(ParseResult parsed, RsaKeyFile key, string form)
    {
        (PrivateKeyFormat? privateFormat, PublicKeyFormat? publicFormat) = Forms[form];
        RsaPrivateKey? secret = parsed.GetValue(Public) || privateFormat is null ? null : key.PrivateKey;
        if (secret is null && form == Encrypted)
        {
            string cause = $"'{parsed.GetValue(File)}' holds a public key, and only a private key can be encrypted";
            throw new CliException(cause, "pass the matching private key");
        }

        using Output output = Open(parsed, ownerOnly: secret is not null);
        if (output.IsTerminal && form.EndsWith("der", StringComparison.Ordinal))
            throw CliException.Usage("DER is binary, and would garble the terminal", "write it to a file with -o");
        byte[] bytes = secret is null
            ? key.PublicKey.Export(publicFormat!.Value)
            : secret.Export(privateFormat!.Value, form == Encrypted ? Passphrase.Choose(parsed) : null);
        try
        {
            // A key has no kid of its own, so that of its entry goes in after the opening brace.
            bool keepsId = form == Jwk && key.KeyId is not null;
            if (keepsId)
                output.Stream.Write(Encoding.ASCII.GetBytes($"{{\"kid\":\"{JsonEncodedText.Encode(key.KeyId!)}\","));
            output.Stream.Write(bytes.AsSpan(keepsId ? 1 : 0));
        }
        finally
        {
            CryptographicOperations.ZeroMemory(bytes);
        }
        output.Commit(flushToDisk: secret is not null);
    }

    private static Output Open(ParseResult parsed, bool ownerOnly) =>
        Output.Open(parsed, ownerOnly, parsed.GetValue(File), parsed.GetValue(SharedOptions.PasswordFile));

    /// <summary>
    /// A null is a half that the form cannot hold. This is a class, since a dictionary of a struct would have to be
    /// compiled at each start.
    /// </summary>
    private sealed record Formats(PrivateKeyFormat? Private, PublicKeyFormat? Public);
}
