using System.CommandLine;
using System.Security.Cryptography;
using System.Text;
using System.Text.Encodings.Web;
using System.Text.Json.Nodes;
using GpuRsa.Cli.Files;
using GpuRsa.Cli.Keys;
using GpuRsa.Cli.Options;
using GpuRsa.Cli.Terminal;

namespace GpuRsa.Cli.Commands;

/// <summary>gpursa key: describes a key, or writes it in another form.</summary>
internal static class KeyCommand
{
    private const string Pem = "pem", Encrypted = "encrypted";

    // A null is a half that the form cannot hold.
    private static readonly Dictionary<string, (PrivateKeyFormat? Private, PublicKeyFormat? Public)> Forms = new()
    {
        [Pem] = (PrivateKeyFormat.Pkcs8Pem, PublicKeyFormat.SpkiPem),
        ["der"] = (PrivateKeyFormat.Pkcs8Der, PublicKeyFormat.SpkiDer),
        ["pkcs1"] = (PrivateKeyFormat.Pkcs1Pem, PublicKeyFormat.Pkcs1Pem),
        ["pkcs1-der"] = (PrivateKeyFormat.Pkcs1Der, PublicKeyFormat.Pkcs1Der),
        [Encrypted] = (PrivateKeyFormat.Pkcs8Pem, null),
        ["ssh"] = (null, PublicKeyFormat.OpenSsh),
        ["jwk"] = (PrivateKeyFormat.Jwk, PublicKeyFormat.Jwk),
        ["xml"] = (PrivateKeyFormat.Xml, PublicKeyFormat.Xml),
    };

    private static readonly Argument<string> File = new("FILE") { Description = "A key in any form, or - for standard input.", DefaultValueFactory = _ => "-" };
    private static readonly Option<bool> Public = new("--public") { Description = "Write the public half alone, as PEM unless --to says otherwise." };

    private static readonly Option<string> To = new Option<string>("--to")
    {
        HelpName = "FORM",
        Description = "Write the key as pem or der (PKCS #8 or SubjectPublicKeyInfo), pkcs1, pkcs1-der, encrypted (PKCS #8 PEM under a passphrase), ssh (the public half), jwk or xml.",
    }.AcceptOnlyFromAmong([.. Forms.Keys]);

    public static Command Create()
    {
        var command = new CliCommand("key", "Check a key and describe it, or convert it.",
            "gpursa key server.pfx",
            "gpursa key key.pem --public -o public.pem",
            "gpursa key putty.ppk --to pem -o key.pem",
            "gpursa key key.pem --to encrypted -o locked.pem")
        {
            File, SharedOptions.Json, Public, To, SharedOptions.Output, SharedOptions.PasswordFile, SharedOptions.Force,
        };
        command.SetAction(Run);
        return command;
    }

    private static void Run(ParseResult parsed)
    {
        (string path, bool json, bool publicOnly) = (parsed.GetRequiredValue(File), parsed.GetValue(SharedOptions.Json), parsed.GetValue(Public));
        string? form = parsed.GetValue(To) ?? (publicOnly && !json ? Pem : null);
        if (json && form is not null)
            throw CliException.Usage("--json describes a key, and --to converts it", "give one of them; '--to jwk' writes the key itself as JSON");
        if (publicOnly && form == Encrypted)
            throw CliException.Usage("only a private key can be encrypted", "leave out --public");

        using RsaKeyFile key = KeyInput.Any(parsed, path);
        RsaPrivateKey? secret = publicOnly || (form is not null && Forms[form].Private is null) ? null : key.PrivateKey;
        if (secret is null && form == Encrypted)
            throw new CliException($"'{path}' holds a public key, and only a private key can be encrypted", "pass the matching private key");

        using Output output = Output.Open(parsed, ownerOnly: secret is not null && form is not null, path, parsed.GetValue(SharedOptions.PasswordFile));
        if (output.IsTerminal && form is not null && Forms[form].Public is PublicKeyFormat.SpkiDer or PublicKeyFormat.Pkcs1Der)
            throw CliException.Usage("DER is binary, and would garble the terminal", "write it to a file with -o");
        byte[] bytes = form is null ? Encoding.UTF8.GetBytes(Describe(key, secret is null ? "public" : "private", json))
            : secret is null ? key.PublicKey.Export(Forms[form].Public!.Value)
            : secret.Export(Forms[form].Private!.Value, form == Encrypted ? Passphrase.Choose(parsed) : null);
        output.Stream.Write(bytes);
        CryptographicOperations.ZeroMemory(bytes);
        output.Commit();
    }

    private static string Describe(RsaKeyFile file, string kind, bool json)
    {
        RsaPublicKey key = file.PublicKey;
        if (!json)
        {
            return $"""
                RSA {kind} key, {key.KeySize} bits{(key.IsWeak ? " (weak: encrypting or signing with it takes --allow-weak-key)" : "")}
                Form:        {file.Form}
                Exponent:    {key.Exponent}
                Fingerprint: {key.Fingerprint}

                """;
        }
        RSAParameters numbers = key.ToParameters();
        return new JsonObject
        {
            ["kind"] = kind,
            ["bits"] = key.KeySize,
            ["weak"] = key.IsWeak,
            ["form"] = file.Form,
            ["fingerprint"] = key.Fingerprint,
            ["exponent"] = Convert.ToHexStringLower(numbers.Exponent!).TrimStart('0'),
            ["modulus"] = Convert.ToHexStringLower(numbers.Modulus!).TrimStart('0'),
        }.ToJsonString(new() { WriteIndented = true, Encoder = JavaScriptEncoder.UnsafeRelaxedJsonEscaping }) + "\n";
    }
}
