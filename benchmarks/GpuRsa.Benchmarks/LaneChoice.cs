using System.CommandLine;
using GpuRsa.Backends;
using GpuRsa.Cpu;

namespace GpuRsa.Benchmarks;

/// <summary>The --lanes option, which overrules a CPU engine's own choice of arithmetic.</summary>
internal static class LaneChoice
{
    public static Option<string> Option { get; } = new Option<string>("--lanes")
    {
        Description = "Forces one kind of CPU arithmetic.",
    }.AcceptOnlyFromAmong([.. LaneKinds.Supported.Select(kind => kind.Name)]);

    /// <summary>The engine that this option and --backend ask for.</summary>
    public static RsaEngine Create(ParseResult parsed, RsaEngineOptions options)
    {
        RsaEngine engine = BackendChoice.Create(parsed, options);
        if (parsed.GetValue(Option) is not { } name || engine.Backend is not CpuBackend)
            return engine;
        var forced = LaneKinds.Supported.First(kind => kind.Name == name);
        using (engine)
            return new(new CpuBackend(engine.Backend.Threads, forced), options);
    }
}
