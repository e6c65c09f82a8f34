using System.CommandLine;
using System.Security.Cryptography;
using GpuRsa.Padding.Hashing;

namespace GpuRsa.Cli.Options;

/// <summary>The options that name a hash. Each takes all that <see cref="HashFunction"/> lists.</summary>
internal static class HashChoice
{
    private static readonly string[] Words = Array.ConvertAll(HashFunction.All, hash => hash.Word);

    /// <summary>Its help lists the choices, with a warning at each that is unfit for new signatures.</summary>
    public static Option<string> Hash { get; } =
        Option("--hash", string.Join(", ", Array.ConvertAll(HashFunction.All, Describe)) + ".");

    public static HashAlgorithmName HashOf(ParseResult parsed) => Of(parsed, Hash) ?? HashAlgorithmName.SHA256;

    public static Option<string> Option(string name, string description) =>
        new Option<string>(name) { HelpName = "HASH", Description = description }.AcceptOnlyFromAmong(Words);

    /// <summary>Null if the option was not given.</summary>
    public static HashAlgorithmName? Of(ParseResult parsed, Option<string> option) =>
        parsed.GetValue(option) is { } word ? HashFunction.All[Array.IndexOf(Words, word)].Name : null;

    private static string Describe(HashFunction hash)
    {
        if (hash == HashFunction.Sha256)
            return $"{hash.Word} (the default)";
        return hash.CanBeForged ? $"{hash.Word} (its signatures can be forged)" : hash.Word;
    }
}
