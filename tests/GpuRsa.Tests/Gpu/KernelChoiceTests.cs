using System.Numerics;
using GpuRsa.Backends;
using GpuRsa.Gpu.Devices;
using GpuRsa.Gpu.Devices.Cuda;
using GpuRsa.Gpu.Families;
using GpuRsa.Gpu.Families.Doubles;
using GpuRsa.Gpu.Families.Tensor;
using GpuRsa.Gpu.Plans;
using GpuRsa.Gpu.Ptx;
using GpuRsa.Tests.Backends;
using GpuRsa.Tests.Keys;
using static GpuRsa.Tests.Gpu.Planning;

namespace GpuRsa.Tests.Gpu;

/// <summary>What cards of each generation would be given, as their drivers describe them.</summary>
public sealed class KernelChoiceTests
{
    private const int Large = 1_000_000;
    private static readonly int[] KeySizes =
        [512, 768, 1024, 1025, 2047, 2048, 2560, 3072, 3073, 4096, 6144, 8192, 16384];

    private static readonly Runs[] Batches =
        [RunsOf([1]), RunsOf([4096]), RunsOf([Large]), RunsOf(Enumerable.Repeat(1, 30_000))];
    private static readonly Shape[] LimbShapes = [.. KernelChoice.Shapes.OfType<LimbShape>()];

    private static readonly Dictionary<string, CardTraits> Cards = new()
    {
        ["GTX 1060"] = Discovery.Traits(new(6, 1), 12_000, 10, 32, 48 << 10),
        ["V100"] = Discovery.Traits(new(7, 0), 12_000, 80, 2, 96 << 10),
        ["A100"] = Discovery.Traits(new(8, 0), 12_000, 108, 2, 163 << 10),
        ["RTX 4090"] = Discovery.Traits(new(8, 9), 12_000, 128, 64, 99 << 10),
        ["H100"] = Discovery.Traits(new(9, 0), 12_000, 132, 2, 227 << 10),
        ["RTX 5090"] = Discovery.Traits(new(12, 0), 13_000, 170, 64, 99 << 10),
    };

    [Theory]
    [InlineData("H100", 2048, Large, "Tensor 32x1"), InlineData("H100", 2048, 1, "Chains 4x8")]
    [InlineData("H100", 3072, Large, "Tensor 48x1")]
    [InlineData("H100", 8192, Large, "Doubles 10x8"), InlineData("A100", 3072, Large, "Tensor 48x1")]
    [InlineData("RTX 4090", 2048, Large, "Tensor 32x1")]
    [InlineData("RTX 4090", 4096, Large, "Chains 16x4"), InlineData("V100", 2048, Large, "Doubles 10x2")]
    [InlineData("GTX 1060", 2048, Large, "Chains 16x2")]
    public void TheCardTheKeyAndTheBatchChoose(string card, int bits, int count, string expected) =>
        Assert.Equal(expected, Cards[card].PlanFor(PrivateWork(bits), count, LimbShapes).Main.ToString());

    [Theory]
    [InlineData(1000, 1000, "Tensor 32x1", 128), InlineData(100_000, 10, "Doubles 20x1", 1)]
    [InlineData(5000, 1, "Doubles 5x4", 1)]
    public void OnlyLongRunsTakeAKernelThatSharesItsModulus(int keys, int rowsEach, string expected, int share)
    {
        Plan plan = new KernelChoice(Cards["H100"], LimbShapes)
            .Plan(PrivateWork(2048), RunsOf(Enumerable.Repeat(rowsEach, keys)));
        Assert.Equal((expected, share), (plan.Main.ToString(), plan.Share));
    }

    [Fact]
    public void LongRunsGetAPassOfTheirOwnOnlyInALargeBatch()
    {
        KernelChoice choice = new(Cards["H100"], LimbShapes);
        int[] RowsInPasses(IEnumerable<int> lengths) =>
            [.. choice.Split(PrivateWork(2048).Size, RunsOf(lengths)).Select(runs => runs.Rows)];
        Assert.Equal([512_000, 50_000], RowsInPasses([.. Enumerable.Repeat(1, 50_000), 512_000]));
        Assert.Equal([550], RowsInPasses([.. Enumerable.Repeat(1, 50), 500]));
    }

    /// <summary>
    /// At RSA-3072 a group has 192 items. So 400 is two groups and a short end, and 380 is nearly two.
    /// </summary>
    [Fact]
    public void ARunsShortEndGoesToAPassWithAKeyForEachItem()
    {
        KernelChoice choice = new(Cards["H100"]);
        Work work = PrivateWork(3072);
        Runs[] lots = choice.Split(work.Size, RunsOf([380, .. Enumerable.Repeat(400, 1000)]));

        Assert.Equal(["OwnMatrixResidues", "Residues"], lots.Select(lot => choice.Plan(work, lot).Main.Family));
        Assert.Equal([new(0, First: 0, Count: 380), new(1, First: 380, Count: 384)], lots[0].All[..2].ToArray());
        Assert.Equal(new(1, First: 764, Count: 16), lots[1].All[0]);
        Assert.Equal([380 + 384_000, 16_000], lots.Select(lot => lot.Rows));
    }

    [Theory, InlineData(0), InlineData(3), InlineData(7)]
    public void CuttingEndsKeepsEachRowOnceUnderItsOwnKey(int longestEnd)
    {
        static IEnumerable<(int Row, int Key)> RowsOf(RowRun run) =>
            Enumerable.Range(run.First, run.Count).Select(row => (row, run.Key));
        Runs runs = RunsOf(Enumerable.Range(1, 25));
        (Runs groups, Runs ends) = runs.CutEnds(group: 8, longestEnd);

        RowRun[] parts = [.. groups.All, .. ends.All];
        Assert.Equal(runs.All.ToArray().SelectMany(RowsOf), parts.SelectMany(RowsOf).Order());
        Assert.DoesNotContain(parts, run => run.Count == 0);
        Assert.Equal(longestEnd, ends.Longest);
    }

    [Theory, InlineData("GTX 1060"), InlineData("RTX 4090"), InlineData("RTX 5090")]
    public void AGeForceNeverGetsDoubles(string card) =>
        Assert.DoesNotContain(Plans(Cards[card]), plan => plan.Main is DoubleShape);

    [Fact]
    public void OnlyHopperWithANewDriverGetsItsOwnInstructions()
    {
        Assert.Equal([PtxTarget.Sm60, PtxTarget.Sm60, PtxTarget.Sm80, PtxTarget.Sm80, PtxTarget.Sm90a, PtxTarget.Sm80],
            Cards.Values.Select(card => card.Target));
        Assert.Equal(PtxTarget.Sm80, Discovery.Traits(new(9, 0), 11_080, 132, 2, 227 << 10).Target);
    }

    [Theory, InlineData(0xfffe, true), InlineData(0xffff, false)]
    public void TheTensorKernelNeedsRoomAboveAPrime(ushort top, bool fits)
    {
        using RsaPrivateKey key = KeyShape.Crowded(top);
        Assert.Equal((fits, true),
            (new TensorShape(32).TakesVarTime(key.Numbers), new TensorShape(48).TakesVarTime(key.Numbers)));
    }

    [Theory, InlineData(false), InlineData(true)]
    public void EitherPrimeAloneCanRuleTheTensorKernelOut(bool isFirst)
    {
        using RsaPrivateKey crowded = KeyShape.Crowded(0xffff), roomy = KeyShape.Crowded(0xfffe);
        BigInteger high = TestKeys.Number(crowded.Numbers.P), low = TestKeys.Number(roomy.Numbers.P);
        (BigInteger p, BigInteger q) = isFirst ? (high, low) : (low, high);
        using RsaPrivateKey key = RsaPrivateKey.FromParameters(TestKeys.FromPrimes(p, q, 65537));
        Assert.False(new TensorShape(32).TakesVarTime(key.Numbers));
    }

    [Fact]
    public void AllOfAnEnginesStreamsTogetherStayUnderTwoGigabytes() =>
        Assert.All(Cards.Values.SelectMany(Plans), plan =>
            Assert.InRange(4L * plan.Write(plan.ChunkRows).Words * StreamPool.Capacity * 5 / 4, 0, 2_000_000_000));

    [Fact]
    public void TheLongestExponentiationIsCutIntoLaunchesThatTakeEachTurnOnce()
    {
        Plan plan = Cards["GTX 1060"].PlanFor(new(new PowerShape(2048, 16384, 16384, 16384)), Large);
        PowerArguments[] launches =
            [.. plan.Write(1).Launches.Select(launch => launch.Arguments).OfType<PowerArguments>()];
        Assert.InRange(launches.Length, 20, 1000);
        Assert.Equal([WindowedPower.FirstTurn, .. launches.Select(launch => launch.EndTurn)],
            [.. launches.Select(launch => launch.FirstTurn),
                WindowedPower.EndTurn(launches[0].Window, launches[0].Windows)]);
    }

    private static Runs RunsOf(IEnumerable<int> lengths)
    {
        int end = 0;
        return new([.. lengths.Select((length, key) => new RowRun(key, (end += length) - length, length))]);
    }

    /// <summary>Under one key, and under a key for each row.</summary>
    private static IEnumerable<Plan> Plans(CardTraits card) =>
        from bits in KeySizes
        let secret = PrivateWork(bits)
        let powers = new PowerShape((bits + 7) / 8, bits, bits, 16384)
        from work in (Work[])[secret, new(secret.Keys[0].Public), new(powers)]
        from runs in Batches
        select new KernelChoice(card).Plan(work, runs);
}
