using System.CommandLine;
using System.CommandLine.Help;
using System.CommandLine.Invocation;
using System.CommandLine.Parsing;

namespace GpuRsa.Cli;

/// <summary>A command whose help ends with examples.</summary>
internal sealed class CliCommand(string name, string description, params string[] examples) : Command(name, description)
{
    public IReadOnlyList<string> Examples => examples;
}

/// <summary>What the program says about its own use.</summary>
internal static class Help
{
    private static readonly string[] FirstSteps =
    [
        "gpursa keygen -o key.pem",
        "gpursa encrypt -R key.pem.pub -o notes.txt.age notes.txt",
        "gpursa decrypt -i key.pem notes.txt.age",
        "gpursa encrypt --help",
    ];

    public static RootCommand Root(Command[] commands)
    {
        var root = new RootCommand("Fast batch RSA on one core, all cores or a GPU.");
        root.Directives.Clear();
        foreach (Command command in commands)
            root.Subcommands.Add(command);
        foreach (Option option in root.Options)
        {
            if (option is HelpOption { Action: HelpAction usage })
                option.Action = new UsageWithExamples(usage);
        }
        return root;
    }

    public static void ThrowIfMisused(ParseResult parsed)
    {
        string? stray = parsed.Action is UsageWithExamples ? null : UnknownOption(parsed);
        if (stray is null && parsed.Action is not ParseErrorAction)
            return;
        string command = parsed.CommandResult.Command is CliCommand known ? $"gpursa {known.Name}" : "gpursa";
        string cause = (stray ?? (parsed.UnmatchedTokens is [var first, ..] ? first : null)) is { } token
            ? $"'{token}' is not something that {command} takes"
            : CliException.Clause(parsed.Errors[0].Message.ReplaceLineEndings("").Replace('\t', ' '));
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

    private sealed class UsageWithExamples(HelpAction usage) : SynchronousCommandLineAction
    {
        public override bool ClearsParseErrors => true;

        public override int Invoke(ParseResult parseResult)
        {
            usage.Invoke(parseResult);
            TextWriter output = parseResult.InvocationConfiguration.Output;
            output.WriteLine("Examples:");
            foreach (string example in (parseResult.CommandResult.Command as CliCommand)?.Examples ?? FirstSteps)
                output.WriteLine($"  {example}");
            return ExitCode.Done;
        }
    }
}
