using System.Numerics;
using GpuRsa.Gpu.Families.Residues;

namespace GpuRsa.Tests.Gpu.Residues;

/// <summary>The bases, matrices and bounds, against BigInteger.</summary>
public sealed class ResidueSystemTests
{
    public static TheoryData<int, bool> Systems => [.. ResidueShape.All.Select(shape => (shape.Bits, shape.OwnMatrix))];

    [Theory, MemberData(nameof(Systems))]
    public void TheBasesAreDistinctPrimesAndTheBoundsHold(int bits, bool ownMatrix)
    {
        ResidueSystem system = new(bits, ownMatrix);
        uint[] primes = [.. system.A[1..], .. system.B];
        Assert.Distinct(primes);
        Assert.All(primes, prime =>
        {
            Assert.InRange(prime, 1u << 24, 1u << 31);
            for (uint divisor = 2; divisor * divisor <= prime; divisor++)
                Assert.True(prime % divisor != 0);
        });
        Assert.True(system.M >= new BigInteger(4 * new ResidueBounds(system).Q) << bits);
    }

    /// <summary>
    /// The extremes are where a wrong α would show: zero, and the largest number that the bounds allow.
    /// </summary>
    [Theory, MemberData(nameof(Systems))]
    public void TheMatrixToAIsExactAtBothEndsOfTheRange(int bits, bool ownMatrix)
    {
        ResidueSystem system = new(bits, ownMatrix);
        ResidueBounds bounds = new(system);
        foreach (BigInteger x in (BigInteger[])[0, 1, new BigInteger(2 * bounds.Q) << bits])
        {
            // Each word is as far from reduced as it may be.
            ulong Stored(uint p, int place)
            {
                ulong reduced = (ulong)(x * system.Tau[place] % p);
                return reduced + (bounds.Stored - reduced) / p * p;
            }

            byte[] bytes = [.. system.B.Select(Stored).SelectMany(word => BitConverter.GetBytes((uint)word))];
            BigInteger Sum(int to) => system.ToA.Zip(bytes, (row, factor) => (long)factor * row[to]).Sum();
            BigInteger alpha = Sum(0) >> ResidueSystem.FractionBits;
            for (int place = 1; place < system.Places; place++)
                Assert.Equal(0, ((Sum(place) + (alpha << 16)) * system.P + (x << 16)) % system.A[place]);
        }
    }

    /// <summary>Supposes that every entry is as large as an entry can be.</summary>
    [Theory, InlineData(1024, true), InlineData(1536, false), InlineData(2048, false)]
    public void OnlyALongModulusCanHaveAMatrixThatOverflows(int bits, bool alwaysFits)
    {
        ResidueSystem system = new(bits, ownMatrix: true);
        ResidueBounds bounds = new(system);
        ulong bytes = (ulong)(system.Places - 1) * (3 * 255 + (bounds.Digit >> 24));
        bool Fits(uint p)
        {
            ulong d = ResidueSystem.W % p;
            return bytes * d < ResidueSystem.W && bytes * (p / d) <= bounds.MostAdded;
        }

        Assert.Equal(alwaysFits, system.B.All(Fits));
    }

    [Fact]
    public void ASystemWhoseSumsCouldOverflowIsRefused()
    {
        ResidueSystem tooLong = new(4608, ownMatrix: false);
        Exception refusal = Assert.Throws<NotSupportedException>(() => new ResidueBounds(tooLong));
        Assert.Contains("sums", refusal.Message, StringComparison.Ordinal);
    }
}
