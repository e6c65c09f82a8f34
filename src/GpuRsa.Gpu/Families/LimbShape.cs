using System.Collections.Concurrent;
using System.Reflection;
using GpuRsa.Gpu.Ptx;

namespace GpuRsa.Gpu.Families;

/// <summary>
/// A shape that spreads a number's limbs over a team of threads, and raises it by <see cref="WindowedPower"/>.
/// </summary>
internal abstract record LimbShape(string Family, int Limbs, int Team) : Shape(Family, Limbs, Team)
{
    /// <summary>A warp for each scheduler, so that a small batch spreads over the whole card.</summary>
    protected const int GroupThreads = 128;

    /// <summary>A warp alone cannot keep a scheduler busy, so it takes as long as this many would.</summary>
    private const double LoneWarp = 1.4;

    private static readonly ConcurrentDictionary<(Type Kernels, string Name, int Words), MethodInfo> Methods = new();

    public override int MaxModulusBits => LimbBits * Limbs * Team;

    public override int RadixBits => LimbBits * Limbs * Team;

    protected static IEnumerable<int> Teams => [1, 2, 4, 8, 16, 32];

    protected virtual int LimbBits => 32;

    /// <summary>A scheduler's cycles for one warp's modular multiplication, fitted to an H100.</summary>
    protected abstract double WarpCycles { get; }

    /// <summary>Past this, scanning a longer table costs more than the multiplications that it saves.</summary>
    protected abstract int MaxWindow { get; }

    private int ThreadWords => Limbs * ((LimbBits + 31) / 32);

    /// <summary>The kernel that takes <see cref="PowerArguments"/>.</summary>
    public abstract KernelCode Power(CardTraits card);

    public override bool Suits(CardTraits card) => Team <= card.WarpSize;

    public override double Cycles(CardTraits card, long count)
    {
        double threadsInOneWarpEach = 4.0 * card.WarpSize * card.Multiprocessors; // Each has four schedulers.
        double warpsForEachScheduler = Math.Ceiling(count * Team / threadsInOneWarpEach);
        return WarpCycles * Math.Max(LoneWarp, warpsForEachScheduler);
    }

    public override int Wave(CardTraits card)
    {
        KernelCode code = Power(card);

        // An even number of groups, half of them for each prime of a key.
        int pairsOfGroups = Math.Max(1, card.Multiprocessors * code.Groups / 2);
        return 2 * pairsOfGroups * code.Threads / Team;
    }

    public override IEnumerable<KernelCode> Kernels(CardTraits card) => [Power(card)];

    public override void Raise(Script script, Powers powers)
    {
        Powers own = powers.InLimbs(script, Limbs * Team, LimbBits);
        KernelCode code = Power(script.Card);
        int window = Window(powers.ExponentBits);
        int windows = WindowedPower.Windows(powers.ExponentBits, window);
        int threads = powers.Halves * Script.RoundUp(script.Count * Team, code.Threads);
        int tableWords = ThreadWords << window;
        int tables = script.Take(Script.RoundUp(threads, WindowTable<uint>.Interleaved) * tableWords);

        int turnsInLaunch = WindowsInLaunch(script.Card, window);
        int end = WindowedPower.EndTurn(window, windows);
        for (int first = WindowedPower.FirstTurn; first < end; first += turnsInLaunch)
        {
            PowerArguments arguments = new(
                Team, own.Values.Rows, own.Modulus.Rows, own.Scale.Plain, own.Exponent, tables,
                window, windows, first, EndTurn: Math.Min(first + turnsInLaunch, end));
            script.Add(code, Team, arguments, powers.Halves);
        }
        powers.TakeBack(script, own);
    }

    /// <summary>How many threads share a multiprocessor's 65,536 registers without spilling them.</summary>
    protected abstract int ResidentThreads(CardTraits card);

    /// <summary>A kernel of a class that is generic in its row, for this shape's rows.</summary>
    protected KernelCode Code(CardTraits card, Type kernels, string name)
    {
        MethodInfo method = Methods.GetOrAdd((kernels, name, ThreadWords), static wanted =>
            wanted.Kernels.MakeGenericType(RegisterRow.OfLength(wanted.Words)).GetMethod(wanted.Name)!);
        return new(method, Math.Min(card.MaxGroup, GroupThreads), Groups: ResidentThreads(card) / GroupThreads);
    }

    /// <summary>A wider window saves multiplications, but its table takes twice as many to fill.</summary>
    private int Window(int exponentBits)
    {
        int best = exponentBits switch { <= 24 => 2, <= 96 => 3, <= 400 => 4, _ => 5 };
        return Math.Min(MaxWindow, best);
    }
}
