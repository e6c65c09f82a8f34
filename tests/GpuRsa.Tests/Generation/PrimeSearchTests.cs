using System.Numerics;
using GpuRsa.Backends;
using GpuRsa.Cpu;
using GpuRsa.Generation;
using GpuRsa.Tests.Backends;
using GpuRsa.Tests.Keys;

namespace GpuRsa.Tests.Generation;

public sealed class PrimeSearchTests
{
    [Fact]
    public void TheSieveStrikesWhatTrialDivisionDoes()
    {
        // The last few divisors below the limit of 16,384 may be left out, to fill whole vectors.
        static bool IsPrime(int n) => Enumerable.Range(2, (int)Math.Sqrt(n) - 1).All(divisor => n % divisor != 0);
        int[] primes = [.. Enumerable.Range(3, 16381).Where(IsPrime)];
        BigInteger start = new Random(1).Bits(256) | 3;
        bool[] struck = new bool[300];
        new PrimeSieve(256).StrikeVarTime(TestKeys.Bytes(start, 32), struck);
        for (int i = 0; i < struck.Length; i++)
        {
            int factor = primes.FirstOrDefault(prime => (start + 4 * i) % prime == 0);
            Assert.True(factor > 16200 || struck[i] == (factor != 0), $"step {i}");
        }
    }

    [Fact]
    public void TheSieveStrikesAPrimeForWhichThePublicExponentHasNoInverse()
    {
        const uint prime = 65537 * 14 + 1;
        bool[] struck = new bool[8];
        new PrimeSieve(64).StrikeVarTime(TestKeys.Bytes(prime - 4 * 5, 4), struck);
        Assert.True(struck[5]);
    }

    // The first begins with sixteen ones, and steps from the second would carry out of its low word.
    [Theory, InlineData("3FFF000000000000"), InlineData("00000000FFFFFF00")]
    public void AnUnfitStartIsDrawnAgainAndTheLastIsWiped(string unfit)
    {
        Queue<string> draws = new([unfit, "1234567800000000"]);
        byte[] held = [], candidate = new byte[8];
        PrimeSearch search = new(64, new(16), start =>
        {
            held = start;
            Convert.FromHexString(draws.Dequeue()).CopyTo(start, 0);
        });
        search.Propose(1);
        search.Write(0, candidate);
        Assert.Equal(0xD234567800000003 + 4 * (ulong)search.Proposed[0], TestKeys.Number(candidate));

        search.Dispose();
        Assert.Equal(new byte[8], held);
    }

    // FIPS 186-5, table B.1, for the primes of RSA-2048, RSA-3072 and RSA-4096.
    [Theory, InlineData(1024, 5), InlineData(1536, 4), InlineData(2048, 4)]
    public void APrimeTakesTheStandardsRounds(int bits, int rounds)
    {
        using PrimeSearch search = new(bits, new(64));
        int taken = 0;
        while (!search.Done)
        {
            search.Propose(1);
            taken += search.Proposed.Count;
            search.Hear([.. search.Proposed.Select(_ => true)]);
        }
        Assert.Equal(rounds, taken);
    }

    // Every candidate would pass with 1 or w − 1.
    [Fact]
    public void ABaseIsAnyNumberFromTwoToTwoBelowTheCandidate()
    {
        MillerRabinJob job = new(bits: 4, count: 1000, (_, candidate) => candidate[0] = 11);
        byte[] rows = new byte[job.Count * job.Shape.InputLength];
        job.Fill(0, rows);
        byte[][] distinct = [.. rows.Chunk(3).DistinctBy(row => row[0]).OrderBy(row => row[0])];
        Assert.Equal(Enumerable.Range(2, 8).Select(b => (byte[])[(byte)b, 11, 5]), distinct);
    }

    [Fact]
    public void ACandidateMustPassEveryRound()
    {
        using PrimeSearch search = new(1024, new(64));
        search.Propose(3);
        int second = search.Proposed[1];
        search.Hear([false, true, true]);
        search.Propose(3);
        Assert.Equal([second, second, second, second], search.Proposed);
        search.Hear([true, true, true, false]);
        search.Propose(3);
        Assert.False(search.Done);
        Assert.DoesNotContain(second, search.Proposed);
    }

    [Fact]
    public void MillerRabinPassesAPrimeAndCatchesACarmichaelNumber()
    {
        // 8911 = 7·19·67 fools Fermat's test with every coprime base, and Miller-Rabin with one base in five.
        using CpuBackend backend = new(threads: 1);
        int Passes(int number)
        {
            byte[] bytes = TestKeys.Bytes(number, 2);
            MillerRabinJob job = new(int.Log2(number) + 1, 1000, (_, candidate) => bytes.CopyTo(candidate));
            backend.Run(new Work(job.Shape), job, default);
            return job.Passed.Count(passed => passed);
        }

        Assert.Equal(1000, Passes(8923));
        Assert.InRange(Passes(8911), 100, 300);
        Assert.Equal(0, Passes(2187)); // It is 3^7, so the power of a third of the bases is zero.
    }
}
