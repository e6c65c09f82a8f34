using GpuRsa.Gpu.Devices;
using GpuRsa.Gpu.Devices.Cuda;
using GpuRsa.Gpu.Ptx;

namespace GpuRsa.Benchmarks.Suites.Measuring;

/// <summary>One engine for each back end that this machine has, kept for the whole run.</summary>
internal static class Engines
{
    private static readonly OrderedDictionary<string, RsaEngine> ByName = [];
    private static readonly Card[] Cards = [];

    static Engines()
    {
        try
        {
            foreach (string name in (string[])[BackendChoice.Sequential, BackendChoice.Multicore, BackendChoice.Gpu])
                ByName.Add(name, BackendChoice.Create(name));
            Cards = Discovery.Open(null);
        }
        catch (GpuException absence)
        {
            WhyNoGpu = absence.Message;
        }
    }

    /// <summary>Sequential comes first.</summary>
    public static IEnumerable<string> Names => ByName.Keys;

    /// <summary>Null when there is one.</summary>
    public static string? WhyNoGpu { get; }

    /// <summary>All but the sequential.</summary>
    public static IEnumerable<string> ParallelNames => Names.Skip(1);

    public static string Machine => string.Join("; ", ParallelNames.Select(name => Get(name).Description));

    public static RsaEngine Get(string name) => ByName[name];

    /// <summary>The items that fill every card once.</summary>
    public static int Wave(GpuWork work) => Cards.Sum(card => work.PlanFor(card, int.MaxValue / 2).ChunkRows);

    public static bool CanRun(GpuWork work)
    {
        try
        {
            return Wave(work) > 0;
        }
        catch (NotSupportedException)
        {
            return false;
        }
    }

    /// <summary>Compiles side by side what the cases would otherwise compile one after another.</summary>
    /// <returns>The number of kernels.</returns>
    public static int Compile(IEnumerable<GpuWork> works)
    {
        IEnumerable<(Card, KernelCode)> needed =
            from work in works
            from card in Cards
            from launch in work.PlanFor(card, work.Count).Write(1).Launches
            select (card, launch.Code);
        (Card Card, KernelCode Code)[] kernels = [.. needed.Distinct()];
        kernels.AsParallel().WithDegreeOfParallelism(Math.Max(kernels.Length, 1)).ForAll(kernel =>
        {
            try
            {
                kernel.Card.Load(kernel.Code);
            }
            catch (GpuException failure) // Only the cases that need this kernel are lost.
            {
                Console.Error.WriteLine(failure.Message);
            }
        });
        return kernels.Length;
    }
}
