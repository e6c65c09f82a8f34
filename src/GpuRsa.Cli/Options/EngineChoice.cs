using System.CommandLine;
using GpuRsa.Cli.Terminal;

namespace GpuRsa.Cli.Options;

/// <summary>About how much RSA a command will do, so that a small job need not start a GPU.</summary>
/// <param name="KeySize">The key's length in bits.</param>
/// <param name="Operations">
/// How many operations; <see cref="long.MaxValue"/> for a long input of unknown length.
/// </param>
/// <param name="IsPrivate">Whether they are private operations, which cost far more than public ones.</param>
internal readonly record struct Workload(int KeySize, long Operations, bool IsPrivate)
{
    /// <summary>
    /// Whether one slow core is done in a tenth of a second. The hybrid would come to the same choice, after loading
    /// more code.
    /// </summary>
    public bool IsSlight => Operations * Math.Pow(KeySize / 2048.0, 3) < (IsPrivate ? 100 : 2000);
}

/// <summary>The one place where the command line makes engines.</summary>
internal static class EngineChoice
{
    public const string Auto = "auto", Sequential = "sequential", Multicore = "multicore", Gpu = "gpu";

    public static Option<string> Backend { get; } = new Option<string>("--backend")
    {
        Description = "What computes. The default is auto.",
    }.AcceptOnlyFromAmong(Auto, Sequential, Multicore, Gpu);

    /// <summary>The engine that <see cref="Backend"/> asks for.</summary>
    public static RsaEngine Create(ParseResult parsed, Workload workload)
    {
        string name = parsed.GetValue(Backend) ?? Auto;
        if (name == Auto && workload.IsSlight)
            name = Multicore;
        return Create(name, new() { AllowWeakKeys = parsed.GetValue(SharedOptions.AllowWeakKey) });
    }

    public static RsaEngine Create(string name, RsaEngineOptions options) => name switch
    {
        Sequential => RsaEngine.CreateSequential(options),
        Multicore => RsaEngine.CreateMulticore(options),
        _ => CreateWithGpu(name, options),
    };

    /// <summary>Every back end that this machine has, sequential first. The caller disposes of each engine.</summary>
    public static IEnumerable<(string Name, RsaEngine Engine)> CreateEach(RsaEngineOptions options)
    {
        yield return (Sequential, Create(Sequential, options));
        yield return (Multicore, Create(Multicore, options));
        if (TryCreateGpu(options) is { } gpu)
            yield return (Gpu, gpu);
    }

    // A method of its own, so that the other back ends never load the GPU library.
    private static RsaEngine CreateWithGpu(string name, RsaEngineOptions options) =>
        name == Gpu ? GpuEngine.Create(options) : GpuEngine.CreateHybrid(options, Remark);

    private static RsaEngine? TryCreateGpu(RsaEngineOptions options)
    {
        try
        {
            return GpuEngine.Create(options);
        }
        catch (GpuException failure)
        {
            Remark(failure);
            return null;
        }
    }

    /// <summary>Having no GPU is ordinary; having one that fails is news.</summary>
    private static void Remark(GpuException failure)
    {
        if (failure.Problem is GpuProblem.OutOfMemory or GpuProblem.DeviceError)
            Messages.Note($"gpursa: {CliException.Clause(failure.Message)}; going on with the CPU");
    }
}
