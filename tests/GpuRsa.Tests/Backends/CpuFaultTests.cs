using System.Numerics;
using System.Security.Cryptography;
using GpuRsa.Backends;
using GpuRsa.Buffers;
using GpuRsa.Cpu;
using GpuRsa.Cpu.Lanes;
using GpuRsa.Keys;
using GpuRsa.Tests.Keys;

namespace GpuRsa.Tests.Backends;

/// <summary>One wrong signature factors the key, so no flipped bit may let a wrong result out.</summary>
public sealed class CpuFaultTests : IDisposable
{
    private static readonly KeyShape Shape = KeyShape.Of(512);
    private readonly RsaPrivateKey _key = Shape.Create();
    private readonly Random _random = new(7);

    // Every product in turn: of the tables, the input's reduction, both halves, the recombination and the check itself.
    [Fact]
    public void ABitFlippedOnceInAnyProductIsRecomputed()
    {
        int products = 0, recomputed = 0;
        Run((_, _) => products++).AssertAllRight();
        for (int target = 0; target < products; target++)
        {
            int seen = 0;
            Run((product, _) =>
            {
                if (seen++ == target)
                    Flip(product, _random.Next(Digits.Lanes));
            }).AssertAllRight();
            recomputed += seen > products ? 1 : 0;
        }
        Assert.InRange(recomputed, products / 3, products); // The flips did harm.
    }

    [Theory, InlineData(0), InlineData(1)]
    public void AFaultThatStaysInOneHalfFailsItsRowsAndNoOthers(int lane)
    {
        RowJob job = Run((product, modulusBits) =>
        {
            if (modulusBits == Shape.PrimeBits)
                Flip(product, lane);
        });
        Assert.Empty(job.Wrong);
        Assert.Equal([0, PrivateKeyLanes.RowsInQuartet], job.Failed);
    }

    [Fact]
    public void ABitFlippedAnywhereInTheTablesIsRecomputedAndTheTablesAreDropped()
    {
        using CpuBackend backend = new(threads: 1);
        int dropped = 0;
        for (int trial = 0; trial < 400; trial++)
        {
            backend.Run(new Work(_key.Numbers), Shape.PrivateJob(1), default);
            KeyTableCache.KeptTables[] entries = _key.Numbers.Tables.Entries;
            byte[] tables = _random.GetItems(entries, 1)[0].Tables;
            tables[_random.Next(tables.Length)] ^= (byte)(1 << _random.Next(8));
            foreach (int rows in (int[])[1, Digits.Lanes])
            {
                RowJob job = Shape.PrivateJob(rows);
                backend.Run(new Work(_key.Numbers), job, default);
                job.AssertAllRight();
            }
            dropped += tables.AsSpan().ContainsAnyExcept((byte)0) ? 0 : 1;
        }
        Assert.InRange(dropped, 300, 400);
    }

    [Theory, InlineData(0), InlineData(3), InlineData(4), InlineData(7)]
    public void AFaultInOneKeysTablesCostsNoOtherKeyAnything(int victim)
    {
        using CpuBackend backend = new(threads: 1);
        RSAParameters[] keys = [Shape.Parameters, (Shape with { E = 3 }).Parameters];
        using KeyedRows rows = new(keys, WorkKind.Private, [.. Enumerable.Repeat(1, Digits.Lanes)]);
        backend.Run(rows.Work, rows.Job.Again(Digits.Lanes), default);
        Assert.Single(rows.Keys[victim].Numbers.Tables.Entries).Tables[0] ^= 4;

        backend.Run(rows.Work, rows.Job, default);
        rows.Job.AssertAllRight();
        Assert.Equal([victim],
            Enumerable.Range(0, Digits.Lanes).Where(key => rows.Keys[key].Numbers.Tables.Entries is []));
    }

    // Such a result has the right e-th power, so only its range gives it away.
    [Fact]
    public void AResultThatIsTooLargeByTheModulusFails()
    {
        Assert.True(PassesCheck(input: 1, result: 1));
        Assert.False(PassesCheck(input: 1, result: _key.PublicKey.Modulus + 1));
    }

    [Fact]
    public void TheCheckComparesEveryBit() =>
        Assert.All(Enumerable.Range(0, Shape.Bits), bit =>
            Assert.False(PassesCheck(input: BigInteger.One << bit, result: 0)));

    // On the scalar lanes, some sizes have bytes that reach above their digits.
    [Fact]
    public void TheCheckSeesTheTopBitOfTheBytesAtEverySize()
    {
        foreach (int bits in Enumerable.Range(1025, 64))
        {
            // Any numbers will do for a key, since every power of zero is zero.
            byte[] n = TestKeys.Bytes(BigInteger.Pow(2, bits) - 1, (bits + 7) / 8), three = [3];
            RsaPublicKey key = RsaPublicKey.FromParameters(new() { Modulus = n, Exponent = three });
            PrivateNumbers numbers = new(key, new() { P = three, Q = three }, primeBits: (bits + 1) / 2);
            using Arena arena = new(1 << 16);
            PrivateOperation operation = new(new Work(numbers), LaneKinds.Scalar, mostRows: 1, new(budget: 0), arena);
            (byte[] zero, bool[] passed) = (new byte[n.Length], new bool[1]);
            operation.Compute(0, zero, new byte[n.Length], passed);
            operation.Check(zero, new byte[n.Length], passed);
            Assert.True(passed[0]);
            operation.Check(zero, [0x80, .. zero[1..]], passed);
            Assert.False(passed[0], $"{bits} bits");
        }
    }

    public void Dispose() => _key.Dispose();

    private unsafe void Flip(Digits number, int lane) =>
        ((long*)(number.Start + _random.Next(number.Count)))[lane] ^= 1L << _random.Next(number.Bits - 1);

    private bool PassesCheck(BigInteger input, BigInteger result)
    {
        using Arena arena = new(1 << 16);
        using KeyTableCache cache = new(budget: 0);
        PrivateOperation operation = new(new Work(_key.Numbers), LaneKinds.Fastest, mostRows: 1, cache, arena);
        (int length, bool[] passed) = (Shape.Bits / 8, new bool[1]);
        operation.Compute(0, new byte[length], new byte[length], passed); // Puts the key in the lanes.
        operation.Check(TestKeys.Bytes(input, length), TestKeys.Bytes(result, length), passed);
        return passed[0];
    }

    private RowJob Run(Action<Digits, int> meddle)
    {
        LaneKind faulty = new("faulty", Digits.Lanes, (bits, lanes, arena) =>
        {
            Multiplier sound = LaneKinds.Fastest.Create(bits, lanes, arena);
            return new FaultyMultiplier(sound, arena, product => meddle(product, bits));
        });
        using CpuBackend backend = new(threads: 1, faulty);
        RowJob job = Shape.PrivateJob(Digits.Lanes);
        backend.Run(new Work(_key.Numbers), job, default);
        return job;
    }

    private sealed unsafe class FaultyMultiplier(Multiplier sound, Arena arena, Action<Digits> meddle)
        : Multiplier(sound.DigitCount, sound.DigitBits, arena)
    {
        private readonly Digits _digits = new(arena, sound.DigitCount, sound.DigitBits);

        public override Number* NewNumber() => sound.NewNumber();

        public override void* NewConstants() => sound.NewConstants();

        public override void SetConstants(in Moduli moduli) => sound.SetConstants(moduli);

        public override void Import(Number* number, Digits digits, in Moduli moduli) =>
            sound.Import(number, digits, moduli);

        public override void Export(Number* product, Digits digits, in Moduli moduli) =>
            sound.Export(product, digits, moduli);

        public override void Multiply(Number* product, Number* a, Number* b, in Moduli moduli)
        {
            sound.Multiply(product, a, b, moduli);
            sound.Export(product, _digits, moduli);
            meddle(_digits);
            sound.Import(product, _digits, moduli);
        }
    }
}
