using System.Numerics;
using System.Security.Cryptography;
using GpuRsa.Backends;

namespace GpuRsa.Tests.Engine;

public sealed class ModPowTests
{
    private static readonly RsaEngine Engine = TestEngines.Sequential;

    [Fact]
    public void BadNumbersAreNamed()
    {
        BigInteger tooLong = (BigInteger.One << 16384) + 1;
        Refuses("modulus of item 1 is even", () => Engine.ModPow([2], [3], [5, 6]));
        Refuses("modulus of item 0 is even", () => Engine.ModPow([2], 3, 0));
        Refuses("modulus of item 0 is negative", () => Engine.ModPow([2], 3, -5));
        Refuses("exponent of item 0 is negative", () => Engine.ModPow([2], -1, 5));
        Refuses("base of item 1 is negative", () => Engine.ModPow([2, -2], 3, 5));
        Refuses("limit of 16384 bits", () => Engine.ModPow([2], 3, tooLong));
        Refuses("limit of 16384 bits", () => Engine.ModPow([2], tooLong, 5));
        Refuses("limit of 16384 bits", () => Engine.ModPow([tooLong], 3, 5));
        Refuses("2 bases, 3 exponents and 1 moduli", () => Engine.ModPow([1, 2], [1, 2, 3], [5]));
    }

    [Fact]
    public void BadSpansAreNamedAndLeaveTheDestinationAlone()
    {
        byte[] memory = [9, 9, 9];
        Refuses("modulus of item 1 is even", () => Engine.ModPow([2, 2], [3], [5, 0], memory.AsSpan(0, 2), 1, 1));
        Refuses("2-byte bases", () => Engine.ModPow([1, 2, 3], [3], [0, 5], memory, 1, 2));
        Refuses("2 results take 2", () => Engine.ModPow([1, 2], [3], [5], memory, 1, 1));
        Refuses("apart from every input", () => Engine.ModPow(memory.AsSpan(0, 2), [3], [5], memory.AsSpan(1), 1, 1));
        Refuses("apart from every input", () => Engine.ModPow(memory.AsSpan(0, 1), [3, 4, 5], [5], memory, 1, 1));
        Refuses("apart from every input", () => Engine.ModPow([2], [3], memory, memory, 1, 1));
        Refuses("modulusLength", () => Engine.ModPow([], [3], [], [], 1, 2049));
        Refuses("exponentLength", () => Engine.ModPow([2], [], [5], memory.AsSpan(0, 1), 0, 1));
        Assert.Equal([9, 9, 9], memory);
    }

    [Fact]
    public void OneLongItemDoesNotLengthenTheOthers()
    {
        WatchedBackend backend = new();
        using RsaEngine engine = new(backend, new());
        BigInteger[] moduli = [(BigInteger.One << 1023) + 1, (BigInteger.One << 1024) + 1, (BigInteger.One << 999) + 1];
        engine.ModPow([2], [3], moduli);
        Assert.Equal([new PowerShape(128, 1000, 1024, 2), new PowerShape(129, 1025, 1025, 2)], backend.Shapes);
    }

    [Fact]
    public void FailedCallLeavesZeros()
    {
        using RsaEngine engine = new(new WatchedBackend { FaultyRow = 1 }, new());
        byte[] results = [9, 9];
        Assert.Throws<CryptographicException>(() => engine.ModPow([2, 3], [3], [11], results, 1, 1));
        Assert.Equal([0, 0], results);
    }

    [Fact]
    public void SpanFormAllocatesNothingForAnItem()
    {
        // Another test could borrow a shared engine's working memory.
        using RsaEngine engine = RsaEngine.CreateSequential();
        long Allocated(int count)
        {
            byte[] numbers = new byte[8 * count], modulus = [1, 0, 0, 0, 0, 0, 0, 1], exponent = [3];
            long before = GC.GetAllocatedBytesForCurrentThread();
            engine.ModPow(numbers, exponent, modulus, numbers, 1, 8);
            return GC.GetAllocatedBytesForCurrentThread() - before;
        }
        Allocated(1000);
        Assert.InRange(Allocated(10_000) - Allocated(1000), long.MinValue, 1000);
    }

    private static void Refuses(string words, Action call) =>
        Assert.Contains(words, Assert.ThrowsAny<ArgumentException>(call).Message);
}
