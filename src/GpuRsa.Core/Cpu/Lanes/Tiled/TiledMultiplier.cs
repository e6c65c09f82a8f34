using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics;
using static System.Runtime.CompilerServices.MethodImplOptions;

namespace GpuRsa.Cpu.Lanes.Tiled;

/// <summary>
/// Multiplies where products of 64-bit integers are fast, at any size. A limb is one <em>balanced</em> digit: it has
/// either sign, and is at most half the radix in size.
/// </summary>
/// <remarks>
/// <para>
/// It sums a·b + q·N column by column, from the lowest up, and chooses the quotient q on the way: each limb of q is the
/// one that makes its own column zero. After the low half, the sum is a multiple of R, and the high half is the result.
/// The limbs of q are balanced, so q is at most a hair over R/2 in size. As a·b is at most N·R/7, the result lies
/// strictly between −N and N, and nothing need be subtracted.
/// </para>
/// <para>A vector narrower than eight lanes takes them in <em>turns</em>, and each turn's limbs lie together.</para>
/// </remarks>
internal sealed unsafe class TiledMultiplier<TColumns, TLimb, TConstants> : Multiplier
    where TColumns : struct, IColumns<TLimb, TConstants> where TLimb : unmanaged where TConstants : unmanaged
{
    private const int MinLimbBits = 16;

    private readonly int _mostTurns;
    private readonly TLimb* _quotient, _twice;
    private readonly long* _inverses;
    private readonly Digits _balanced;

    private TiledMultiplier(int limbCount, int limbBits, int mostLanes, Arena arena) : base(limbCount, limbBits, arena)
    {
        _mostTurns = TurnsFor(mostLanes);
        _quotient = arena.Take<TLimb>(limbCount);
        _twice = arena.Take<TLimb>(limbCount);
        _inverses = arena.Take<long>(Digits.Lanes);
        _balanced = new(arena, limbCount, limbBits);
    }

    /// <summary>
    /// Takes the fewest tiles that will do. A column gets a product of each limb from a·b, and another from q·N.
    /// </summary>
    public static Multiplier Create(int modulusBits, int mostLanes, Arena arena)
    {
        for (int limbs = TColumns.Tile; ; limbs += TColumns.Tile)
        {
            int limbBits = Math.Max(MinLimbBits, (modulusBits + SpareBits + limbs - 1) / limbs);
            if (TColumns.Holds(products: 2 * limbs, limbBits))
                return new TiledMultiplier<TColumns, TLimb, TConstants>(limbs, limbBits, mostLanes, arena);
        }
    }

    public override Number* NewNumber() => (Number*)Arena.Take<TLimb>(_mostTurns * DigitCount);

    /// <summary>They are a TConstants for each turn, and then the moduli as a number.</summary>
    public override void* NewConstants() =>
        Arena.Take<byte>(_mostTurns * (sizeof(TConstants) + DigitCount * sizeof(TLimb)));

    public override void SetConstants(in Moduli moduli)
    {
        for (int lane = 0; lane < Digits.Lanes; lane++)
            _inverses[lane] = moduli.Values.NegatedInverse(lane);
        TConstants* constants = (TConstants*)moduli.Constants;
        for (int turn = 0; turn < TurnsFor(moduli.Lanes); turn++)
            constants[turn] = TColumns.Prepare(DigitBits, _inverses + turn * TColumns.Width);
        Import((Number*)LimbsOf(moduli), moduli.Values, moduli);
    }

    public override void Import(Number* number, Digits digits, in Moduli moduli)
    {
        _balanced.CopyFrom(digits);
        _balanced.Balance();
        Unpack(number, _balanced.Start, moduli);
    }

    public override void Export(Number* product, Digits digits, in Moduli moduli)
    {
        Pack(product, digits.Start, moduli);
        digits.MakePlain();
    }

    /// <summary>The packed form is balanced digits.</summary>
    [MethodImpl(AggressiveOptimization)]
    public override void Pack(Number* product, Vector512<long>* packed, in Moduli moduli)
    {
        TLimb* limb = (TLimb*)product;
        for (int lane = 0; lane < moduli.Lanes; lane += TColumns.Width)
        {
            for (int i = 0; i < DigitCount; i++)
                TColumns.ToDigits(limb++, (long*)(packed + i) + lane);
        }
    }

    [MethodImpl(AggressiveOptimization)]
    public override void Unpack(Number* product, Vector512<long>* packed, in Moduli moduli)
    {
        TLimb* limb = (TLimb*)product;
        for (int lane = 0; lane < moduli.Lanes; lane += TColumns.Width)
        {
            for (int i = 0; i < DigitCount; i++)
                *limb++ = TColumns.ToLimb((long*)(packed + i) + lane);
        }
    }

    [MethodImpl(AggressiveOptimization)]
    public override void Multiply(Number* product, Number* a, Number* b, in Moduli moduli)
    {
        TConstants* constants = (TConstants*)moduli.Constants;
        for (int turn = 0, at = 0; turn < TurnsFor(moduli.Lanes); turn++, at += DigitCount)
            MultiplyTurn((TLimb*)product + at, (TLimb*)a + at, (TLimb*)b + at, LimbsOf(moduli) + at, constants + turn);
    }

    private static int TurnsFor(int lanes) => (lanes + TColumns.Width - 1) / TColumns.Width;

    private TLimb* LimbsOf(in Moduli moduli) => (TLimb*)((TConstants*)moduli.Constants + _mostTurns);

    // The columns fill the vector registers: after any change, look for spills with DOTNET_JitDisasm=MultiplyTurn.
    [MethodImpl(AggressiveOptimization | NoInlining)]
    private void MultiplyTurn(TLimb* product, TLimb* a, TLimb* b, TLimb* modulus, TConstants* constants)
    {
        nint length = DigitCount, tile = TColumns.Tile;
        TLimb* quotient = _quotient;
        bool isSquare = a == b;
        if (isSquare) // Each cross product is taken once, from a doubled copy.
        {
            a = _twice;
            for (nint i = 0; i < length; i++)
                TColumns.Double(b + i, a + i);
        }

        TColumns columns = default;
        for (nint column = 0; column < 2 * length; column += tile)
        {
            // The tile of a at limb i lands here with the tile of b at column − i. Both exist from first to last.
            nint first = Math.Max(0, column + tile - length);
            nint last = Math.Min(column, length - tile);

            // A square stops halfway, where the two meet.
            TLimb* x = a + first, y = b + (column - first);
            for (TLimb* end = a + (isSquare ? (column + 1) >> 1 : last + 1); x < end; x += tile, y -= tile)
                columns.AddProduct(x, y);
            bool haveMet = x - a == y - b;
            if (isSquare && haveMet && first <= last)
                columns.AddSquare(y, x);

            // The same for q·N, with the tiles of q that are known so far.
            x = quotient + first;
            y = modulus + (column - first);
            for (TLimb* end = quotient + Math.Min(column, length); x < end; x += tile, y -= tile)
                columns.AddProduct(x, y);

            // Last, so that the products above need not wait for the slow chain that finds the quotient.
            if (column > 0 && column <= length)
                columns.AddOverhang(quotient + (column - tile), modulus);

            // The product may overwrite a factor, since these limbs of a and b are not read again.
            if (column < length)
                columns.Reduce(quotient + column, modulus, constants);
            else
                columns.WriteLimbs(product + (column - length), constants);
            columns.Advance();
        }
    }
}
