using System.CommandLine;
using System.CommandLine.Help;
using System.CommandLine.Invocation;
using GpuRsa.Cli.Terminal;

namespace GpuRsa.Cli.Options;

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
