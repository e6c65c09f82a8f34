using System.CommandLine;
using GpuRsa.Cli.Files;
using GpuRsa.Cli.Terminal;

namespace GpuRsa.Cli.Commands;

/// <summary>What sign and verify share.</summary>
internal static class SignatureOptions
{
    public const string Suffix = ".sig";

    public static Argument<string[]> Files { get; } = new("FILE")
    {
        Description = "The files. The signature of each is FILE.sig, unless --signature names it.",
        Arity = ArgumentArity.OneOrMore,
    };

    public static Option<string> Padding { get; } = new Option<string>("--padding")
    {
        Description = "pss (the default), or pkcs1 as openssl dgst uses by default.",
    }.AcceptOnlyFromAmong("pss", "pkcs1");

    public static bool IsPss(ParseResult parsed) => parsed.GetValue(Padding) != "pkcs1";

    /// <summary>The files, each of which has its signature beside it.</summary>
    public static string[] Paths(ParseResult parsed)
    {
        string[] paths = parsed.GetRequiredValue(Files);
        return paths.Any(path => path is "" or "-")
            ? throw CliException.Usage(
                "a signature goes beside its file, so each input needs a name", "name the signature with --signature")
            : paths;
    }

    /// <summary>The one input of a signature whose path is given.</summary>
    public static Input OnlyInput(ParseResult parsed, string signaturePath)
    {
        if (signaturePath.Length == 0)
            throw CliException.Usage("the signature's name is empty", "give its path");
        if (parsed.GetRequiredValue(Files) is not [string path])
            throw CliException.Usage("--signature names the signature of one file", "name one file, or leave it out");
        Input input = new(path);
        return input.IsFolder
            ? throw new CliException($"{input.Name} is a folder, and only files are signed", "name a file")
            : input;
    }
}
