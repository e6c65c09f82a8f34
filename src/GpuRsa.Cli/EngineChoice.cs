using System.CommandLine;

namespace GpuRsa.Cli;

/// <summary>About how much RSA a command will do, so that a small job need not start a GPU.</summary>
/// <param name="KeySize">The key's length in bits.</param>
/// <param name="Operations">How many operations; <see cref="long.MaxValue"/> for a long input of unknown length.</param>
/// <param name="IsPrivate">Whether they are private operations, which cost far more than public ones.</param>
internal readonly record struct Workload(int KeySize, long Operations, bool IsPrivate);

/// <summary>The one place where the command line makes engines.</summary>
internal static class EngineChoice
{
    public static Option<string> Backend { get; } = new Option<string>("--backend")
    {
        Description = "What computes. The default is auto.",
    }.AcceptOnlyFromAmong("auto", "sequential", "multicore");

    /// <summary>The engine that <see cref="Backend"/> asks for.</summary>
    public static RsaEngine Create(ParseResult parsed, Workload workload)
    {
        var options = new RsaEngineOptions { AllowWeakKeys = parsed.GetValue(SharedOptions.AllowWeakKey) };
        return parsed.GetValue(Backend) switch
        {
            "sequential" => RsaEngine.CreateSequential(options),
            "multicore" => RsaEngine.CreateMulticore(options),
            _ => RsaEngine.CreateMulticore(options),
        };
    }

    /// <summary>Every back end that this machine has, sequential first. The caller disposes of each engine.</summary>
    public static IEnumerable<(string Name, RsaEngine Engine)> CreateEach(RsaEngineOptions options)
    {
        yield return ("sequential", RsaEngine.CreateSequential(options));
        yield return ("multicore", RsaEngine.CreateMulticore(options));
    }
}
