using System.CommandLine;
using System.Security.Cryptography;
using GpuRsa.Cli.Files;
using GpuRsa.Cli.Terminal;

namespace GpuRsa.Cli.Commands;

/// <summary>What sign and verify share.</summary>
internal static class SignatureOptions
{
    public static HashAlgorithmName Hash => HashAlgorithmName.SHA256;

    public static Argument<string[]> Files { get; } = new("FILE") { Description = "The files. The signature of each is FILE.sig.", Arity = ArgumentArity.OneOrMore };

    public static Option<string> Padding { get; } = new Option<string>("--padding")
    {
        Description = "pss (the default), or pkcs1 as openssl dgst uses by default.",
    }.AcceptOnlyFromAmong("pss", "pkcs1");

    public static bool IsPss(ParseResult parsed) => parsed.GetValue(Padding) != "pkcs1";

    public static FileReport Report(string verb, string done) => new(verb, done) { Ignored = "it is the signature of another input" };

    /// <summary>The files, once it is clear that none is a mistyped option or standard input.</summary>
    public static string[] Paths(ParseResult parsed)
    {
        string[] paths = parsed.GetRequiredValue(Files);
        return paths.Any(path => path is "" or "-") ? throw CliException.Usage("a signature goes beside its file, so each input needs a name", "save it to a file first") : paths;
    }
}
