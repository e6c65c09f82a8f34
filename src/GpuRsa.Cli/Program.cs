using System.CommandLine;
using GpuRsa.Cli.Commands;
using GpuRsa.Cli.Terminal;

namespace GpuRsa.Cli;

internal static class Program
{
    private static Command[] Commands() =>
    [
        KeygenCommand.Create(),
        KeyCommand.Create(),
        EncryptCommand.Create(),
        DecryptCommand.Create(),
        RewrapCommand.Create(),
        SignCommand.Create(),
        VerifyCommand.Create(),
        CompareCommand.Create(),
    ];

    private static int Main(string[] args)
    {
        try
        {
            // A file's name may start with @, so there are no response files.
            ParseResult parsed = Help.Root(Commands()).Parse(args.Length == 0 ? ["--help"] : args, new() { ResponseFileTokenReplacer = null });
            Help.ThrowIfMisused(parsed);
            using IDisposable signals = Interruption.Watch();
            return parsed.Invoke(new() { EnableDefaultExceptionHandler = false });
        }
        catch (OperationCanceledException)
        {
            return ExitCode.Interrupted;
        }
        catch (Exception error)
        {
            var failure = CliException.From(error);
            Messages.Report(failure);
            return failure.ExitCode;
        }
    }
}
