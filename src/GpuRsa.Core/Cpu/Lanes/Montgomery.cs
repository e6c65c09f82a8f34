using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics;
using static System.Runtime.CompilerServices.MethodImplOptions;
using static GpuRsa.Cpu.Lanes.PowerTable;

namespace GpuRsa.Cpu.Lanes;

/// <summary>
/// Multiplies and exponentiates modulo odd numbers, up to eight at once, for one thread.
/// May leak: lengths, the count of lanes in use and a public exponent, never another value.
/// </summary>
/// <remarks>
/// <para>
/// Reducing a product modulo N would take a division, which is slow and whose time depends on the numbers. Montgomery's
/// method divides by a power of two, R, instead. Since N is odd, some multiple of N can be added to the product to make
/// its low bits zero. That changes nothing modulo N, and dropping those bits then divides by R exactly. So a
/// <see cref="Multiplier"/> gives a·b/R mod N, and not a·b.
/// </para>
/// <para>
/// To make up for that, a long computation holds each x as x·R, its <em>Montgomery form</em>. The product of x·R and
/// y·R is then x·y·R, which is in the same form. Multiplying by R² enters the form, and multiplying by 1 leaves it.
/// </para>
/// <para>
/// An operand x lies from −N to R/7. Any number that is no longer than the longest modulus will do, as that is below
/// R/8. The result replaces x, and lies from 0 to N − 1.
/// </para>
/// </remarks>
internal sealed unsafe class Montgomery
{
    private const int WindowsInDigit = Digits.MostBits / WindowBits;

    private readonly Multiplier _multiplier;
    private readonly Arena _arena;
    private readonly int _mostLanes;
    private readonly Digits _one;

    /// <summary>Scratch. The helpers below work on the running product, and none of these outlasts a call.</summary>
    private readonly Number* _product, _factor, _base;
    private PowerTable? _table;
    private Vector512<long>* _windows;

    /// <param name="kind">The arithmetic.</param>
    /// <param name="modulusBits">No modulus is longer.</param>
    /// <param name="mostLanes">No more are ever in use.</param>
    /// <param name="arena">Holds all that it computes.</param>
    public Montgomery(LaneKind kind, int modulusBits, int mostLanes, Arena arena)
    {
        Debug.Assert(mostLanes is > 0 and <= Digits.Lanes);
        (_multiplier, _arena, _mostLanes) = (kind.Create(modulusBits, mostLanes, arena), arena, mostLanes);
        Debug.Assert(_multiplier.DigitCount * _multiplier.DigitBits >= modulusBits + Multiplier.SpareBits);
        _product = _multiplier.NewNumber();
        _factor = _multiplier.NewNumber();
        _base = _multiplier.NewNumber();
        _one = NewDigits();
        _one.SetPowerOfTwo(0);
    }

    /// <summary>Makes room for operands, or for numbers that many times as long.</summary>
    public Digits NewDigits(int times = 1) => new(_arena, times * _multiplier.DigitCount, _multiplier.DigitBits);

    public Digits NewExponents(int bits) =>
        new(_arena, (bits + Digits.MostBits - 1) / Digits.MostBits, Digits.MostBits);

    public Moduli NewModuli() => new(NewDigits(), NewDigits(), _multiplier.NewConstants(), _mostLanes);

    /// <summary>Completes moduli that were just given both their values and their R².</summary>
    public void SetConstants(in Moduli moduli) => _multiplier.SetConstants(moduli);

    /// <summary>Completes moduli that were just given their values, none shorter than so many bits.</summary>
    public void Prepare(in Moduli moduli, int minBits)
    {
        Debug.Assert(minBits > 0);
        _multiplier.SetConstants(moduli);

        // Compute R² mod N without dividing. Start from a power of two that is at most N, and double it modulo N
        // until it is 2^Bits·R. That is 2^Bits in Montgomery form.
        Digits x = moduli.RSquared;
        int bitsInR = x.Count * x.Bits;
        x.SetPowerOfTwo(minBits - 1);
        for (int power = minBits - 1; power < x.Bits + bitsInR; power++)
            x.Double(moduli.Values);

        // Raising it to Count, by squaring and multiplying, gives R in Montgomery form, which is R².
        _multiplier.Import(_product, x, moduli);
        _multiplier.Import(_factor, x, moduli);
        for (int bit = int.Log2(x.Count) - 1; bit >= 0; bit--)
        {
            _multiplier.Multiply(_product, _product, _product, moduli);
            if (((x.Count >> bit) & 1) != 0)
                _multiplier.Multiply(_product, _product, _factor, moduli);
        }
        _multiplier.Export(_product, x, moduli);
    }

    /// <summary>x = x·y/R, for a y of at most N in size.</summary>
    public void Multiply(Digits x, Digits y, in Moduli moduli)
    {
        _multiplier.Import(_product, x, moduli);
        MultiplyProductBy(y, moduli);
        ReduceProductInto(x, moduli);
    }

    /// <summary>result = wide mod N, for numbers of twice the length that lie from 0 to R²/64.</summary>
    public void Shorten(Digits wide, Digits result, in Moduli moduli)
    {
        Debug.Assert(wide.Count == 2 * result.Count);
        Digits low = wide.Slice(0, result.Count);
        Digits high = wide.Slice(result.Count, result.Count);

        // As wide = high·R + low, wide/R is high + low/R, and a product by 1 gives low/R.
        _multiplier.Import(_product, low, moduli);
        MultiplyProductBy(_one, moduli);
        _multiplier.Export(_product, result, moduli);
        result.Add(high);

        // That sum is at most R/8 + R/64, which is below R/7, so it can be a factor. A product by R² restores the R.
        Multiply(result, moduli.RSquared, moduli);
    }

    /// <summary>
    /// x = x^exponent, by squaring for each bit from the top down, and multiplying by x for each bit that is set.
    /// So the exponent steers the work, and must be public. It is odd, above 1, and has no leading zero byte.
    /// </summary>
    public void RaiseToPublic(Digits x, ReadOnlySpan<byte> exponent, in Moduli moduli)
    {
        int topBit = 8 * (exponent.Length - 1) + int.Log2(exponent[0]);
        Debug.Assert(exponent[0] != 0 && topBit > 0 && exponent[^1] % 2 == 1);

        // The factor becomes x in Montgomery form. That stands for the top bit, and is squared for the next.
        _multiplier.Import(_base, x, moduli);
        _multiplier.Import(_factor, moduli.RSquared, moduli);
        _multiplier.Multiply(_factor, _factor, _base, moduli);
        _multiplier.Multiply(_product, _factor, _factor, moduli);
        for (int bit = topBit - 1; bit > 0; bit--)
        {
            byte eightBits = exponent[^(1 + bit / 8)];
            if (((eightBits >> (bit % 8)) & 1) != 0)
                _multiplier.Multiply(_product, _product, _factor, moduli);
            _multiplier.Multiply(_product, _product, _product, moduli);
        }

        // The last bit is set. Taking x itself for it, and not x·R, also leaves Montgomery form.
        _multiplier.Multiply(_product, _product, _base, moduli);
        ReduceProductInto(x, moduli);
    }

    /// <summary>x = x^exponent, for secret exponents in <see cref="NewExponents"/> of at most so many bits.</summary>
    /// <remarks>
    /// The exponent is read from the top, a window of four bits at a time. If the bits so far make k, and the next
    /// window is w, then x^(16k + w) is x^k, squared four times, times x^w. That last factor comes from a table. Every
    /// window takes the same five products, even one that is zero, so the exponent steers nothing.
    /// </remarks>
    public void Raise(Digits x, Digits exponents, int exponentBits, in Moduli moduli)
    {
        Debug.Assert(exponentBits > 0 && exponentBits <= exponents.Count * Digits.MostBits);
        if (_table is null)
        {
            _table = _multiplier.NewTable();
            _windows = _arena.Take<Vector512<long>>(WindowsInDigit);
        }
        FillTable(_table, x, moduli);

        int topWindow = (exponentBits - 1) / WindowBits;
        CutIntoWindows(exponents, topWindow / WindowsInDigit);
        _table.Get(_product, _windows + topWindow % WindowsInDigit, moduli);
        for (int window = topWindow - 1; window >= 0; window--)
        {
            (int digit, int place) = Math.DivRem(window, WindowsInDigit);
            if (place == WindowsInDigit - 1)
                CutIntoWindows(exponents, digit);
            _table.Step(_product, _windows + place, moduli);
        }
        MultiplyProductBy(_one, moduli);
        ReduceProductInto(x, moduli);
    }

    /// <summary>Shifts each window of one digit down to the bottom of its lane.</summary>
    [MethodImpl(AggressiveOptimization)]
    private void CutIntoWindows(Digits exponents, int digit)
    {
        for (int place = 0; place < WindowsInDigit; place++)
            _windows[place] = exponents.Start[digit] >>> (place * WindowBits);
    }

    /// <summary>Sets entry i to x^i in Montgomery form.</summary>
    private void FillTable(PowerTable table, Digits x, in Moduli moduli)
    {
        _multiplier.Import(_factor, moduli.RSquared, moduli);
        _multiplier.Import(_product, _one, moduli);
        _multiplier.Multiply(_product, _product, _factor, moduli);
        table.Set(0, _product, moduli);

        _multiplier.Import(_product, x, moduli);
        _multiplier.Multiply(_factor, _factor, _product, moduli);
        table.Set(1, _factor, moduli);

        Number* previous = _factor;
        for (int entry = 2; entry < Size; entry++)
        {
            _multiplier.Multiply(_product, previous, _factor, moduli);
            table.Set(entry, _product, moduli);
            previous = _product;
        }
    }

    private void MultiplyProductBy(Digits factor, in Moduli moduli)
    {
        _multiplier.Import(_factor, factor, moduli);
        _multiplier.Multiply(_product, _product, _factor, moduli);
    }

    private void ReduceProductInto(Digits result, in Moduli moduli)
    {
        _multiplier.Export(_product, result, moduli);
        result.AddIfNegative(moduli.Values);
    }
}
