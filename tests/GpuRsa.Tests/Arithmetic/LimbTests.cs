using System.Numerics;
using CsCheck;
using GpuRsa.Arithmetic;
using GpuRsa.Backends;
using GpuRsa.Cpu;
using GpuRsa.Cpu.Lanes;
using GpuRsa.Tests.Backends;
using GpuRsa.Tests.Keys;

namespace GpuRsa.Tests.Arithmetic;

public sealed class LimbTests
{
    private static readonly uint[] Edges = [0, 1, int.MaxValue, 1u << 31, uint.MaxValue];
    private static readonly Gen<uint> Word =
        Gen.Select(Gen.UInt, Gen.Int[0, 9], (any, pick) => pick < Edges.Length ? Edges[pick] : any);

    public static TheoryData<string> Kinds => [.. LaneKinds.Portable.Select(kind => kind.Name)];

    [Fact]
    public void MasksAgreeWithComparisons() => Seeded(Gen.Select(Word, Word), 2000, pair =>
    {
        (uint a, uint b) = pair;
        uint Bits(bool condition) => condition ? uint.MaxValue : 0;
        Assert.Equal(Bits(a == 0), Mask.IsZero(a).Bits);
        Assert.Equal(Bits(a == b), Mask.Equal(a, b).Bits);
        Assert.Equal(Bits(a < b), Mask.Less(a, b).Bits);
        Assert.Equal(Bits(a % 2 == 1), Mask.FromBit(a).Bits);
        Assert.Equal(Math.Min(a, b), Mask.Less(a, b).Select(a, b));
        Assert.Equal(uint.MaxValue, Limbs.MinusInverse(a | 1) * (a | 1));
    });

    [Fact]
    public void BigEndianBytesBecomeLimbs() => Seeded(Gen.Select(Word.Array[1, 20], Gen.Byte.Array[0, 90]), 300, pair =>
    {
        (uint[] limbs, byte[] number) = pair;
        Limbs.FromBigEndian(number, limbs);
        Assert.Equal(TestKeys.Number(number) & HardNumbers.Ones(32 * limbs.Length), Value(limbs));
    });

    // Whole exponentiations, so that loading, storing and the window's scan meet every width of limb too.
    [Theory, MemberData(nameof(Kinds))]
    public void ModPowAgreesWithBigIntegerAtAnyLength(string name)
    {
        using CpuBackend backend = new(threads: 1, LaneKinds.Portable.First(kind => kind.Name == name));
        Seeded(Gen.Select(Gen.Int[1, 1100], Gen.Int[1, 24], Gen.Int[1, 17], Gen.Int), 120, sample =>
        {
            (int bits, int exponentBits, int rows, int seed) = sample;
            PowerShape shape = new((bits + 7) / 8, Math.Max(1, bits - (seed & 63)), bits, exponentBits);
            var powers = HardNumbers.Powers(shape.MinModulusBits, bits, exponentBits, new(seed));
            RowJob job = RowJob.Of(shape, powers.Take(rows));
            backend.Run(new Work(shape), job, default);
            job.AssertAllRight();
        });
    }

    // CsCheck's own seed fixes only the first of its iterations.
    private static void Seeded<T>(Gen<T> generator, int count, Action<T> assert)
    {
        for (ulong seed = 0; seed < (ulong)count; seed++)
            generator.Sample(assert, seed: new PCG(1, seed).ToString(), iter: 1, threads: 1);
    }

    private static BigInteger Value(uint[] limbs) =>
        limbs.Reverse().Aggregate(BigInteger.Zero, (value, limb) => (value << 32) | limb);
}
