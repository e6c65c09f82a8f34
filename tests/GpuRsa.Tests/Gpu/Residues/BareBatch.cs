using System.Numerics;
using System.Runtime.InteropServices;
using GpuRsa.Gpu.Devices;
using GpuRsa.Gpu.Families;
using GpuRsa.Tests.Backends;

namespace GpuRsa.Tests.Gpu.Residues;

/// <summary>
/// One shape's own launches, with no plan round them. So a shape that serves only keys can be given any modulus and a
/// short exponent, and a test sees which items it declines.
/// </summary>
internal sealed class BareBatch
{
    private readonly Shape _shape;
    private readonly Powers _powers;
    private readonly int _limbs;

    /// <param name="card">Where it will run.</param>
    /// <param name="shape">What is tested.</param>
    /// <param name="count">The items.</param>
    /// <param name="share">How many neighbours have one modulus and one exponent.</param>
    /// <param name="exponentBits">No exponent is longer.</param>
    /// <param name="halves">With 2, each item has a second half, under the key after its first half's.</param>
    public BareBatch(CardTraits card, Shape shape, int count, int share, int exponentBits, int halves = 1)
    {
        (_shape, _limbs) = (shape, shape.MaxModulusBits / 32);
        Script = new(card, count, share, shape.Constants.Length, inputLength: 0, keyWords: 0);
        Packing values = new(Script.TakeRows(_limbs, halves), _limbs);
        Packing moduli = new(Script.TakeKeyRows(_limbs, halves), _limbs);
        Scale scale = new(Plain: Script.TakeKeyRows(_limbs, halves), default, default);
        Region exponents = Script.TakeKeyRows(Powers.ExponentWords(exponentBits), halves);
        _powers = new(values, moduli, scale, exponents, exponentBits, halves);
        Bytes = 4 * Script.Words;
        shape.Raise(Script, _powers);
    }

    public Script Script { get; }

    /// <summary>The start of the buffer, which holds the inputs and the results.</summary>
    private int Bytes { get; }

    /// <summary>
    /// Each item's power, or null where it was declined; then those of any second halves. The keys repeat, and so do
    /// the bases.
    /// </summary>
    public BigInteger?[] Run(Card card, (BigInteger Exponent, BigInteger Modulus)[] keys, BigInteger[] bases)
    {
        using CardStream stream = card.OpenStream();
        Upload(stream, keys, bases);
        foreach (Launch launch in Script.Launches)
            stream.Launch(launch);
        stream.Download(0, Bytes);
        stream.Wait();
        return
        [
            .. from half in Enumerable.Range(0, _powers.Halves)
               from item in Enumerable.Range(0, Script.Count)
               select stream.Staging[Script.DeclinedAt + 2 * item + half] != 0
                   ? (BigInteger?)null
                   : new BigInteger(Row(stream, _powers.Values.Rows.Half(half), item), isUnsigned: true),
        ];
    }

    public void Upload(CardStream stream, (BigInteger Exponent, BigInteger Modulus)[] keys, BigInteger[] bases)
    {
        void Write(Region rows, int row, BigInteger number)
        {
            Row(stream, rows, row).Clear();
            Assert.True(number.TryWriteBytes(Row(stream, rows, row), out _, isUnsigned: true));
        }

        stream.Reserve(Bytes, Script.Words);
        MemoryMarshal.AsBytes(_shape.Constants).CopyTo(stream.Staging);
        BigInteger[] ones = Array.ConvertAll(keys, key => (BigInteger.One << _shape.RadixBits) % key.Modulus);
        BigInteger[][] values = [.. keys.Select((key, i) => Array.ConvertAll(bases, x => x * ones[i] % key.Modulus))];
        for (int half = 0; half < _powers.Halves; half++)
        {
            for (int row = 0; row < Script.KeyCount; row++)
            {
                int key = (row + half) % keys.Length;
                Write(_powers.Modulus.Rows.Half(half), row, keys[key].Modulus);
                Write(_powers.Exponent.Half(half), row, keys[key].Exponent);
                Write(_powers.Scale.Plain.Half(half), row, ones[key]);
            }
            for (int item = 0; item < Script.Count; item++)
            {
                int key = (item / Script.Keys.Share + half) % keys.Length;
                Write(_powers.Values.Rows.Half(half), item, values[key][item % bases.Length]);
            }
        }
        stream.Upload(Bytes);
    }

    /// <summary>Runs hard numbers as long as the shape holds, and compares every result with BigInteger's.</summary>
    public void AssertComputes(Card card, int distinctKeys)
    {
        int bits = _shape.MaxModulusBits;
        (BigInteger Base, BigInteger Exponent, BigInteger Modulus)[] hard =
            [.. HardNumbers.Powers(minBits: 2, bits, _powers.ExponentBits, new(bits)).Take(distinctKeys)];
        (BigInteger Exponent, BigInteger Modulus)[] keys = [.. hard.Select(power => (power.Exponent, power.Modulus))];
        BigInteger[] bases = [.. hard.Select(power => power.Base)];

        Dictionary<(int, int), BigInteger> known = [];
        foreach ((int item, BigInteger? power) in Run(card, keys, bases).Index())
        {
            (int key, int x) = (item / Script.Keys.Share % keys.Length, item % bases.Length);
            if (!known.TryGetValue((key, x), out BigInteger expected))
                known[(key, x)] = expected = BigInteger.ModPow(bases[x], keys[key].Exponent, keys[key].Modulus);
            if (power != expected)
                Assert.Fail($"{_shape} {(power is null ? "declined" : "miscomputed")} item {item}.");
        }
    }

    private static Span<byte> Row(CardStream stream, Region rows, int row) =>
        stream.Staging.Slice(4 * (rows.Offset + row * rows.Pitch), 4 * rows.Pitch);
}
