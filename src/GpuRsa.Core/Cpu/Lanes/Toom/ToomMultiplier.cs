using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics;
using static System.Runtime.CompilerServices.MethodImplOptions;
using static GpuRsa.Cpu.Lanes.Toom.Doubles;

namespace GpuRsa.Cpu.Lanes.Toom;

/// <summary>
/// Multiplies on any vector unit that has a fused multiply-add on doubles, at any size. This class only converts
/// numbers to <see cref="Limb{T}"/>s and back, and <see cref="ToomProduct{T}"/> does the arithmetic.
/// A vector narrower than eight lanes takes them in <em>turns</em>, and each turn's limbs lie together.
/// </summary>
internal sealed unsafe class ToomMultiplier<T> : Multiplier where T : unmanaged
{
    /// <summary>Two small digits share a packed double, this far apart.</summary>
    private const int PackingBits = 26;

    private readonly int _length, _mostTurns;
    private readonly Radix _radix;
    private readonly ToomProduct<T> _product;

    /// <summary>Room for a number's small digits as integers, on their way in or out.</summary>
    private readonly Vector512<long>* _small;

    private ToomMultiplier(int length, Radix radix, int mostLanes, Arena arena)
        : base(length * radix.LimbBits / radix.DigitBits, radix.DigitBits, arena)
    {
        (_length, _radix, _mostTurns) = (length, radix, TurnsFor(mostLanes));
        _product = new(length, radix, arena);
        _small = arena.Take<Vector512<long>>(3 * length);
    }

    public override int PackedCount => 3 * _length / 2;

    private static int Width => sizeof(T) / sizeof(double);

    /// <summary>
    /// Takes the fewest tiles that will do. A column gets a product of each limb from a·b, and another from the
    /// division by R.
    /// </summary>
    public static Multiplier Create(int modulusBits, int mostLanes, Arena arena)
    {
        Radix radix = Radix.Wide.Holds(2 * Length(Radix.Wide)) ? Radix.Wide : Radix.Narrow;
        return radix.Holds(2 * Length(radix))
            ? new ToomMultiplier<T>(Length(radix), radix, mostLanes, arena)
            : throw new ArgumentOutOfRangeException(nameof(modulusBits));

        int Length(Radix of)
        {
            int tileBits = Convolution<T>.Tile * of.LimbBits;
            int tiles = (modulusBits + SpareBits + tileBits - 1) / tileBits;
            return tiles * Convolution<T>.Tile;
        }
    }

    public override Number* NewNumber() => (Number*)Arena.Take<Limb<T>>(_mostTurns * _length);

    public override void* NewConstants() => Arena.Take<Limb<T>>(_mostTurns * ToomProduct<T>.ConstantsLength(_length));

    public override void SetConstants(in Moduli moduli)
    {
        int turns = TurnsFor(moduli.Lanes);
        _radix.Split(moduli.Values, _small);
        for (int turn = 0; turn < turns; turn++)
            FromSmall(ConstantsOf(moduli, turn), turn);

        // Integers give the first two small digits of each −1/N far sooner than whole tiles would.
        Digits inverse = new(_small, count: 2, _radix.LowBits);
        int unwantedBits = 64 - 2 * _radix.LowBits;
        for (int lane = 0; lane < turns * Width; lane++)
            ((long*)inverse.Start)[lane] = (moduli.Values.NegatedInverse(lane) << unwantedBits) >> unwantedBits;
        inverse.Start[1] = default;
        inverse.Balance();
        for (int turn = 0; turn < turns; turn++)
        {
            T low = Load<T>(Lanes(inverse.Start, turn));
            T middle = Load<T>(Lanes(inverse.Start + 1, turn));
            _product.Complete(ConstantsOf(moduli, turn), low, middle);
        }
    }

    public override void Import(Number* number, Digits digits, in Moduli moduli)
    {
        _radix.Split(digits, _small);
        for (int turn = 0; turn < TurnsFor(moduli.Lanes); turn++)
            FromSmall((Limb<T>*)number + turn * _length, turn);
    }

    [MethodImpl(AggressiveOptimization)]
    public override void Export(Number* product, Digits digits, in Moduli moduli)
    {
        Limb<T>* limb = (Limb<T>*)product;
        for (int turn = 0; turn < TurnsFor(moduli.Lanes); turn++)
        {
            for (Vector512<long>* to = _small, end = to + 3 * _length; to < end; to += 3, limb++)
            {
                Store(limb->Low, Lanes(to, turn));
                Store(limb->Middle, Lanes(to + 1, turn));
                Store(limb->Top, Lanes(to + 2, turn));
            }
        }
        _radix.Join(_small, digits);
    }

    /// <summary>Two limbs become three doubles, each with a small digit of the second above one of the first.</summary>
    [MethodImpl(AggressiveOptimization)]
    public override void Pack(Number* product, Vector512<long>* packed, in Moduli moduli)
    {
        Limb<T>* pair = (Limb<T>*)product;
        T up = All<T>(1 << PackingBits);
        for (int turn = 0; turn < TurnsFor(moduli.Lanes); turn++)
        {
            for (Vector512<long>* to = packed, end = to + PackedCount; to < end; to += 3, pair += 2)
            {
                *(T*)Lanes(to, turn) = Fma(pair[1].Low, up, pair[0].Low);
                *(T*)Lanes(to + 1, turn) = Fma(pair[1].Middle, up, pair[0].Middle);
                *(T*)Lanes(to + 2, turn) = Fma(pair[1].Top, up, pair[0].Top);
            }
        }
    }

    [MethodImpl(AggressiveOptimization)]
    public override void Unpack(Number* product, Vector512<long>* packed, in Moduli moduli)
    {
        Limb<T>* pair = (Limb<T>*)product;
        T rounder = Rounder<T>(0);
        T down = All<T>(1.0 / (1 << PackingBits));
        T minusUp = All<T>(-1 << PackingBits);
        for (int turn = 0; turn < TurnsFor(moduli.Lanes); turn++)
        {
            for (Vector512<long>* from = packed, end = from + PackedCount; from < end; from += 3, pair += 2)
            {
                T lows = *(T*)Lanes(from, turn);
                T middles = *(T*)Lanes(from + 1, turn);
                T tops = *(T*)Lanes(from + 2, turn);

                // Shifted down and rounded, each is the second limb's digit. What that leaves is the first limb's.
                T low = Fma(lows, down, rounder) - rounder;
                T middle = Fma(middles, down, rounder) - rounder;
                T top = Fma(tops, down, rounder) - rounder;
                pair[0].Set(Fma(low, minusUp, lows), Fma(middle, minusUp, middles), Fma(top, minusUp, tops));
                pair[1].Set(low, middle, top);
            }
        }
    }

    [MethodImpl(AggressiveOptimization)]
    public override void Multiply(Number* product, Number* a, Number* b, in Moduli moduli)
    {
        for (int turn = 0, at = 0; turn < TurnsFor(moduli.Lanes); turn++, at += _length)
            _product.Multiply((Limb<T>*)product + at, (Limb<T>*)a + at, (Limb<T>*)b + at, ConstantsOf(moduli, turn));
    }

    [MethodImpl(AggressiveInlining)]
    private static int TurnsFor(int lanes) => (lanes + Width - 1) / Width;

    /// <summary>One turn's lanes of a vector of eight.</summary>
    private static long* Lanes(Vector512<long>* all, int turn) => (long*)all + turn * Width;

    [MethodImpl(AggressiveInlining)]
    private Limb<T>* ConstantsOf(in Moduli moduli, int turn) =>
        (Limb<T>*)moduli.Constants + turn * ToomProduct<T>.ConstantsLength(_length);

    [MethodImpl(AggressiveOptimization)]
    private void FromSmall(Limb<T>* limb, int turn)
    {
        for (Vector512<long>* from = _small, end = from + 3 * _length; from < end; from += 3, limb++)
            limb->Set(Load<T>(Lanes(from, turn)), Load<T>(Lanes(from + 1, turn)), Load<T>(Lanes(from + 2, turn)));
    }
}
