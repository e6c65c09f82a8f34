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

    [Fact]
    public void NoCandidateBeginsWithSixteenOnes()
    {
        // Left to chance, one start in 16,384 would.
        PrimeSieve shallow = new(16);
        byte[] candidate = new byte[8];
        for (int i = 0; i < 100_000; i++)
        {
            using PrimeSearch search = new(64, shallow);
            search.Propose(1);
            search.Write(0, candidate);
            Assert.True(TestKeys.Number(candidate) >> 48 is var top && top >= 0xc000 && top < 0xffff);
        }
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
            MillerRabinJob job = new(14, 1000, (_, candidate) => TestKeys.Bytes(number, 2).CopyTo(candidate));
            backend.Run(new Work(job.Shape), job, default);
            return job.Passed.Count(passed => passed);
        }

        Assert.Equal(1000, Passes(8923));
        Assert.InRange(Passes(8911), 100, 300);
    }
}
