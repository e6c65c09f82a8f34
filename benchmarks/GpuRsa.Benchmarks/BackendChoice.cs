using System.CommandLine;

namespace GpuRsa.Benchmarks;

/// <summary>Where the benchmarks make engines, by name or by the --backend option of their commands.</summary>
internal static class BackendChoice
{
    public const string Sequential = "sequential", Multicore = "multicore", Gpu = "gpu", Hybrid = "hybrid";

    private static readonly Dictionary<string, Func<RsaEngineOptions, RsaEngine>> Factories = new()
    {
        [Sequential] = RsaEngine.CreateSequential,
        [Multicore] = RsaEngine.CreateMulticore,
        [Gpu] = GpuEngine.Create,
        [Hybrid] = options => GpuEngine.CreateHybrid(options),
    };

    public static Option<string> Option { get; } = new Option<string>("--backend")
    {
        Description = "What computes.",
        DefaultValueFactory = _ => Multicore,
    }.AcceptOnlyFromAmong([.. Factories.Keys]);

    /// <summary>The engine that <see cref="Option"/> asks for.</summary>
    public static RsaEngine Create(ParseResult parsed, RsaEngineOptions? options = null) =>
        Create(parsed.GetRequiredValue(Option), options);

    /// <summary>By default the engine takes weak keys, since the papers' sizes start at 768 bits.</summary>
    public static RsaEngine Create(string name, RsaEngineOptions? options = null) =>
        Factories[name](options ?? new() { AllowWeakKeys = true });
}
