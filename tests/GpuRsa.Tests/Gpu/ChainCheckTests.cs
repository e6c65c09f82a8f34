using System.Numerics;
using GpuRsa.Gpu.Devices;
using GpuRsa.Gpu.Families;
using GpuRsa.Gpu.Families.Chains;
using GpuRsa.Tests.Backends;

namespace GpuRsa.Tests.Gpu;

/// <summary>
/// The check's kernel alone. A fault in a result changes all of its power, so only here does a power differ from what
/// is expected in just one word.
/// </summary>
public sealed class ChainCheckTests
{
    [Theory, InlineData(4, 4), InlineData(8, 1)]
    public void APowerThatDiffersInAnyOneWordFailsAndIsWipedOnTheCard(int limbs, int team)
    {
        EmulatedCard card = new(warpSize: 4);
        ChainShape shape = new(limbs, team);
        int words = shape.Words, count = words + 1;

        // R is 1 modulo R − 1, and so is its square.
        BigInteger modulus = HardNumbers.Ones(32 * words), x = new Random(1).Bits(32 * words - 1);
        Script script = new(card.Traits, count, Script.OneKey, constantWords: 0, inputLength: 0, keyWords: 0);
        Region n = script.TakeKeyRows(words), one = script.TakeKeyRows(words), e = script.TakeKeyRows(1);
        Region values = script.TakeRows(words), expected = script.TakeRows(words);
        PublicArguments check = new(team, n, one, one, e, ExponentBits: 2, values, expected, script.VerdictsAt);
        shape.Add(script, check);

        using CardStream stream = card.OpenStream();
        Span<byte> Row(Region rows, int row) =>
            stream.Staging.Slice(4 * (rows.Offset + row * rows.Pitch), 4 * rows.Pitch);
        void Write(Region rows, int row, BigInteger number) =>
            Assert.True(number.TryWriteBytes(Row(rows, row), out _, isUnsigned: true));
        stream.Reserve(4 * script.Words, script.Words);
        Write(n, 0, modulus);
        Write(one, 0, 1);
        Write(e, 0, 3);
        for (int item = 0; item < count; item++)
        {
            BigInteger flip = item < words ? BigInteger.One << (32 * item + 31 * (item % 2)) : 0;
            Write(values, item, x);
            Write(expected, item, BigInteger.ModPow(x, 3, modulus) ^ flip);
        }
        stream.Upload(4 * script.Words);
        stream.Launch(Assert.Single(script.Launches));
        stream.Download(0, 4 * script.Words);
        stream.Wait();

        Assert.Equal([.. new byte[words], 1], stream.Staging.Slice(script.VerdictsAt, count).ToArray());
        BigInteger Value(int item) => new(Row(values, item), isUnsigned: true);
        Assert.Equal([.. new BigInteger[words], x], Enumerable.Range(0, count).Select(Value));
    }
}
