using System.Numerics;
using System.Security.Cryptography;
using GpuRsa.Cli.Terminal;

namespace GpuRsa.Cli.Speed;

/// <summary>
/// Times <c>ModPow</c> beside BigInteger. Each item has its own modulus, and its own exponent as long as that.
/// </summary>
internal static class PowerTrial
{
    public static Trial Create(int bits)
    {
        int length = (bits + 7) / 8;
        int[] distinct = [.. Enumerable.Range(0, Samples.Fewest)];
        BigInteger[] Draw() => Array.ConvertAll(distinct, _ => RandomOdd(bits));
        BigInteger[] bases = Draw(), exponents = Draw(), moduli = Draw();
        BigInteger Power(int i) => BigInteger.ModPow(bases[i], exponents[i], moduli[i]);
        BigInteger[] powers = [.. distinct.AsParallel().AsOrdered().Select(Power)];

        TrialBatch Prepare(int count)
        {
            int[] chosen = Random.Shared.GetItems(distinct, count);
            byte[] Join(BigInteger[] numbers) =>
                Samples.Join(Array.ConvertAll(numbers, number => BigEndian.Bytes(number, length)), chosen);
            byte[] allBases = Join(bases), allExponents = Join(exponents), allModuli = Join(moduli);
            byte[] expected = Join(powers);
            byte[] results = new byte[expected.Length];
            return new(engine =>
            {
                engine.ModPow(allBases, allExponents, allModuli, results, length, length, Interruption.Token);
                return () => TrialBatch.MatchAndClear(results, expected);
            });
        }

        Func<bool>[] StartPlatform(int thread)
        {
            int sample = thread % distinct.Length;
            return [() => Power(sample) == powers[sample]];
        }

        return new(Prepare, StartPlatform);
    }

    private static BigInteger RandomOdd(int bits)
    {
        BigInteger topBit = BigInteger.One << (bits - 1);
        BigInteger lowerBits = BigEndian.Number(RandomNumberGenerator.GetBytes((bits + 7) / 8)) % topBit;
        return topBit | lowerBits | 1;
    }
}
