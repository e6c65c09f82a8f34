using System.CommandLine;
using System.CommandLine.Invocation;
using System.CommandLine.Parsing;
using GpuRsa.Cli.Terminal;
using GpuRsa.Disk;

namespace GpuRsa.Cli.Options;

/// <summary>Finds a mistake in a command line, and words it. The parser lets some through.</summary>
internal static class Misuse
{
    public static void ThrowIfAny(ParseResult parsed)
    {
        if (parsed.Action is { ClearsParseErrors: true })
            return;
        string command = NameOf(parsed.CommandResult);
        string? stray = UnknownOption(parsed) ?? (parsed.UnmatchedTokens is [var first, ..] ? first : null);
        string? cause = MissingValue(parsed)
            ?? (stray is not null ? $"{Show(stray, parsed)} is not something that {command} takes" : null)
            ?? (parsed.Action is ParseErrorAction ? Reword(SecretArguments.Withhold(parsed.Errors[0].Message)) : null);

        if (KeyAsPath(parsed) is { } key)
        {
            int exitCode = cause is null ? ExitCode.Failed : ExitCode.WrongUsage;
            throw new CliException($"{key}, where a path belongs", SecretArguments.KeyHint, exitCode);
        }
        if (cause is not null)
            throw CliException.Usage(cause, $"see '{command} --help'");
    }

    private static string NameOf(CommandResult command) =>
        command.Parent is CommandResult parent ? $"{NameOf(parent)} {command.Command.Name}" : "gpursa";

    /// <summary>Found before any command runs, since one that writes would make a file of that name.</summary>
    private static string? KeyAsPath(ParseResult parsed)
    {
        string? option = null;
        foreach (Token token in parsed.Tokens)
        {
            // A shell splits a PEM that has no quotes round it into words.
            string text = token.Value;
            bool isKey = (text == "-----BEGIN" && !Path.Exists(text)) || SecretText.IsKey(text);
            if (isKey && option is not ("--text" or "--recipient" or "-r" or "--label"))
            {
                string likeness = SecretText.Describe(text);
                return option is null
                    ? $"an argument looks like {likeness}"
                    : $"the value of {option} looks like {likeness}";
            }
            option = token.Type == TokenType.Option ? text : null;
        }
        return null;
    }

    /// <summary>
    /// A word too many may be a passphrase, and so may the value joined to an option that does not exist.
    /// </summary>
    private static string Show(string stray, ParseResult parsed)
    {
        int nameLength = stray switch
        {
            ['-', '-', ..] => stray.IndexOfAny(['=', ':', ' ']),
            ['-', _, _, ..] when !parsed.CommandResult.Command.Options.Any(option => option.Name == '-' + stray) => 2,
            _ => -1,
        };
        if (nameLength >= 0)
            return $"'{stray[..nameLength]}...'";
        if (stray.StartsWith('-') || parsed.CommandResult.Command.Subcommands.Count > 0 || Path.Exists(stray))
            return $"'{stray}'";
        int position = parsed.Tokens.ToList().FindLastIndex(token => token.Value == stray) + 1;
        return $"argument {position}, which names no file and may be a secret,";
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
            (Token option, Token next) = (parsed.Tokens[i - 1], parsed.Tokens[i]);
            bool hasDashedValue = option.Type == TokenType.Option
                && next is { Type: TokenType.Argument, Value: ['-', _, ..] };
            if (hasDashedValue && IsOption(next.Value, parsed.CommandResult.Command))
                return $"{option.Value} needs a value, and {next.Value} is another option";
        }
        return null;
    }

    private static bool IsOption(string word, Command command) =>
        command.Options.Any(option => option.Name == word || option.Aliases.Contains(word));

    /// <summary>The parser's own message, on one line and with no name of a .NET type.</summary>
    private static string Reword(string message)
    {
        int typeAt = message.LastIndexOf(" as expected type", StringComparison.Ordinal);
        if (typeAt >= 0 && message.Contains("System.Int32", StringComparison.Ordinal))
            return CliException.Clause($"{message[..typeAt]} as a whole number");
        return CliException.Clause(message.ReplaceLineEndings("").Replace('\t', ' '));
    }
}
