using System.CommandLine;
using System.Security.Cryptography;
using GpuRsa.Cli.Files;
using GpuRsa.Cli.Terminal;

namespace GpuRsa.Cli.Keys;

/// <summary>Loads the keys that a command line names. A passphrase is asked for only when a key needs one.</summary>
internal static class KeyInput
{
    public static RsaPrivateKey Private(ParseResult parsed, string path) => Any(parsed, path).PrivateKey
        ?? throw new CliException($"'{path}' holds a public key", "pass the matching private key");

    /// <summary>One key in any form, or a list of public keys.</summary>
    public static List<RsaPublicKey> Recipients(ParseResult parsed, string path) => Read(path, data =>
    {
        if (RecipientText.FromList(data, path) is { } list)
            return list;
        using RsaKeyFile file = Load(parsed, path, data);
        return [file.PublicKey];
    });

    public static RsaKeyFile Any(ParseResult parsed, string path) => Read(path, data => Load(parsed, path, data));

    private static RsaKeyFile Load(ParseResult parsed, string path, ReadOnlySpan<byte> data)
    {
        try
        {
            return RsaKeyFile.Load(data);
        }
        catch (RsaKeyException error) when (error.Problem == RsaKeyProblem.PasswordRequired)
        {
            return RsaKeyFile.Load(data, Passphrase.Get(parsed, path));
        }
    }

    /// <summary>Reads a file, or standard input for "-", just once, since it may be a pipe.</summary>
    private static T Read<T>(string path, Func<ReadOnlySpan<byte>, T> parse)
    {
        if (path.Length == 0)
            throw CliException.Usage("the key file's name is empty", "give its path");
        if (path == "-" && !Console.IsInputRedirected)
            throw CliException.Usage("no key was given", "name its file, or pipe it in");
        byte[] buffer = new byte[RsaKeyFile.MaxLength + 1];
        try
        {
            using Stream stream = Input.Open(path == "-" ? null : path);
            return parse(buffer.AsSpan(0, stream.ReadAtLeast(buffer, buffer.Length, throwOnEndOfStream: false)));
        }
        catch (RsaKeyException error)
        {
            throw new CliException($"cannot load '{path}': {CliException.Clause(error.Message)}", Hint(error.Problem));
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException)
        {
            throw Directory.Exists(path)
                ? new CliException($"cannot load '{path}': it is a folder", "name a key file")
                : CliException.From(error, $"cannot load '{path}'");
        }
        finally
        {
            CryptographicOperations.ZeroMemory(buffer);
        }
    }

    private static string Hint(RsaKeyProblem problem) => problem switch
    {
        RsaKeyProblem.PasswordRequired or RsaKeyProblem.WrongPassword => "try again, or check the file given to --password-file",
        RsaKeyProblem.Ambiguous => "put the one that you mean in a file of its own",
        RsaKeyProblem.Unsupported => "convert it with the program that made it, or make an RSA key with 'gpursa keygen'",
        RsaKeyProblem.Invalid => "restore the key from a good copy",
        _ => "check that this is the right file, and that it was copied whole",
    };
}
