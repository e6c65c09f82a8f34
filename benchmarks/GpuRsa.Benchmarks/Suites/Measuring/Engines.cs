namespace GpuRsa.Benchmarks.Suites.Measuring;

/// <summary>One engine for each back end that this machine has, kept for the whole run so that kernels are compiled once.</summary>
internal static class Engines
{
    public const string Gpu = "gpu";

    private static readonly Dictionary<string, RsaEngine> ByName = Start();

    /// <summary>Sequential comes first.</summary>
    public static IEnumerable<string> Names => ByName.Keys;

    public static bool HasGpu => ByName.ContainsKey(Gpu);

    public static string Machine => string.Join("; ", ByName.Values.Skip(1).Select(engine => engine.Description));

    public static RsaEngine Get(string name) => ByName[name];

    private static Dictionary<string, RsaEngine> Start()
    {
        Dictionary<string, RsaEngine> engines = ((string[])[BackendChoice.Sequential, BackendChoice.Multicore]).ToDictionary(name => name, name => BackendChoice.Create(name));
        return engines;
    }
}
