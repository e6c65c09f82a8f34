using System.CommandLine;
using System.CommandLine.Invocation;
using System.CommandLine.Parsing;
using GpuRsa.Cli.Terminal;

namespace GpuRsa.Cli.Options;

/// <summary>Finds a mistake in a command line, and words it. The parser lets some through.</summary>
internal static class Misuse
{
    public static void ThrowIfAny(ParseResult parsed)
    {
        if (parsed.Action is { ClearsParseErrors: true })
            return;
        string command = parsed.CommandResult.Command is CliCommand known ? $"gpursa {known.Name}" : "gpursa";
        string? stray = UnknownOption(parsed) ?? (parsed.UnmatchedTokens is [var first, ..] ? first : null);
        string? cause = MissingValue(parsed)
            ?? (stray is not null ? $"'{stray}' is not something that {command} takes" : parsed.Action is ParseErrorAction ? Reword(parsed.Errors[0].Message) : null);
        if (cause is not null)
            throw CliException.Usage(cause, $"see '{command} --help'");
    }

    // The parser takes a mistyped option for a file's name. A name that starts with a dash can follow --.
    private static string? UnknownOption(ParseResult parsed)
    {
        foreach (Token token in parsed.Tokens)
        {
            if (token.Type == TokenType.DoubleDash)
                break;
            if (token is { Type: TokenType.Argument, Value: ['-', _, ..] } &&
                parsed.CommandResult.Children.Any(child => child is ArgumentResult && child.Tokens.Contains(token)))
            {
                return token.Value;
            }
        }
        return null;
    }

    // The parser would have '-o --force' write a file of that name.
    private static string? MissingValue(ParseResult parsed)
    {
        for (int i = 1; i < parsed.Tokens.Count; i++)
        {
            if (parsed.Tokens[i - 1] is { Type: TokenType.Option } option && parsed.Tokens[i] is { Type: TokenType.Argument, Value: ['-', _, ..] value } &&
                parsed.CommandResult.Command.Options.Any(other => other.Name == value || other.Aliases.Contains(value)))
            {
                return $"{option.Value} needs a value, and {value} is another option";
            }
        }
        return null;
    }

    private static string Reword(string message) => CliException.Clause(
        message.Contains("System.Int32", StringComparison.Ordinal) && message.LastIndexOf(" as expected type", StringComparison.Ordinal) is >= 0 and int type
            ? $"{message[..type]} as a whole number"
            : message.ReplaceLineEndings("").Replace('\t', ' '));
}
