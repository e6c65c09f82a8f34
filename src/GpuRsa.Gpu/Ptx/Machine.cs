using System.Diagnostics;
using ILGPU;

namespace GpuRsa.Gpu.Ptx;

/// <summary>The GPU instructions that we use, each with its opcode and its meaning.</summary>
/// <remarks>
/// A kernel runs as many threads. They come in warps of 32, which execute each instruction together, and a thread's
/// place in its warp is its lane. Lanes can read each other's registers. A few warps make a group, whose threads can
/// wait for each other and have some fast memory in common, shared memory. PTX is NVIDIA's portable assembly language,
/// which the driver's assembler, ptxas, turns into a card's own machine code.
///
/// An algorithm is written once against this class, with ordinary loops. This class runs each instruction at once,
/// and <see cref="PtxMachine"/> prints it instead, which unrolls the loops. So a computer with no GPU tests the very
/// sequence that a GPU gets. And an algorithm cannot branch on a register's value, since there is none while printing.
///
/// A thread has one carry flag, and <see cref="Carry"/> says whether an instruction reads or writes it. So the order of
/// calls matters: nothing that writes the flag may come between two links of a carry chain.
/// </remarks>
internal class Machine
{
    private ulong _flag;

    public Word Add(Word a, Word b, Carry carry = Carry.None) =>
        Issue("add", ".u32", carry, a.Value + b.Value + Flag(carry), a, b);

    public Word Subtract(Word a, Word b, Carry borrow = Carry.None) =>
        Issue("sub", ".u32", borrow, a.Value - b.Value - Flag(borrow), a, b);

    /// <summary>The low word of a·b, plus the addend.</summary>
    public Word MultiplyAddLow(Word a, Word b, Word addend, Carry carry = Carry.None)
    {
        ulong low = (uint)(a.Value * b.Value);
        return Issue("mad", ".lo.u32", carry, low + addend.Value + Flag(carry), a, b, addend);
    }

    /// <summary>The high word of a·b, plus the addend.</summary>
    public Word MultiplyAddHigh(Word a, Word b, Word addend, Carry carry)
    {
        ulong high = (a.Value * b.Value) >> 32;
        return Issue("mad", ".hi.u32", carry, high + addend.Value + Flag(carry), a, b, addend);
    }

    /// <summary>Shifts <paramref name="high"/> left by 1 to 31 bits, and fills it from the top of low.</summary>
    public Word ShiftLeft(Word low, Word high, int bits)
    {
        Debug.Assert(bits is > 0 and < 32);
        ulong shifted = (high.Value << bits) | (low.Value >> (32 - bits));
        return Narrow("shf.l.clamp.b32", shifted, low, high, (uint)bits);
    }

    public Word ShiftRight(Word a, int bits) => Narrow("shr.u32", a.Value >> bits, a, (uint)bits);

    public Word Min(Word a, Word b) => Narrow("min.u32", Math.Min(a.Value, b.Value), a, b);

    public Word And(Word a, Word b) => Narrow("and.b32", a.Value & b.Value, a, b);

    public Word Xor(Word a, Word b) => Narrow("xor.b32", a.Value ^ b.Value, a, b);

    /// <summary>As bit logic, so that ptxas sees no condition to turn into a branch or a predicated load.</summary>
    public Word Select(Word mask, Word ifSet, Word ifClear)
    {
        const uint truthTable = 0xca; // Of "a ? b : c", for the instruction that computes any function of three bits.
        ulong selected = (mask.Value & ifSet.Value) | (~mask.Value & ifClear.Value);
        return Narrow("lop3.b32", selected, mask, ifSet, ifClear, truthTable);
    }

    public Word Constant64(ulong value) => Wide("mov.b64", value, new Word(value));

    /// <summary>The 64-bit product of two 32-bit words.</summary>
    public Word MultiplyWide(Word a, Word b) => Wide("mul.wide.u32", a.Value * b.Value, a, b);

    public Word Add64(Word a, Word b) => Wide("add.u64", a.Value + b.Value, a, b);

    public Word Multiply64(Word a, Word b) => Wide("mul.lo.u64", a.Value * b.Value, a, b);

    public Word And64(Word a, Word b) => Wide("and.b64", a.Value & b.Value, a, b);

    public Word Or64(Word a, Word b) => Wide("or.b64", a.Value | b.Value, a, b);

    public Word ShiftRight64(Word a, int bits) => Wide("shr.u64", a.Value >> bits, a, (uint)bits);

    public Word SubtractDoubles(Word a, Word b) => Wide("sub.rn.f64", BitsOf(Real(a) - Real(b)), a, b);

    /// <summary>
    /// a·b + c rounded toward zero, for doubles that are whole numbers and a result that is not negative.
    /// </summary>
    public Word MultiplyAddDoubles(Word a, Word b, Word c)
    {
        // .NET cannot round toward zero. So compute the exact result, and drop the bits that a double has no room for.
        const int precision = 53;
        Int128 exact = (Int128)Real(a) * (Int128)Real(b) + (Int128)Real(c);
        int length = 128 - (int)Int128.LeadingZeroCount(exact);
        int dropped = Math.Max(0, length - precision);
        double rounded = Math.ScaleB((long)(exact >> dropped), dropped);
        return Wide("fma.rz.f64", BitsOf(rounded), a, b, c);
    }

    public virtual Word Join(Word low, Word high) => new(low.Value | (high.Value << 32));

    public virtual Word[] Split(Word wide) => [(uint)wide.Value, (uint)(wide.Value >> 32)];

    /// <summary>The word that another lane holds. The whole warp takes part.</summary>
    public virtual Word Shuffle(Word word, Word lane) => Warp.Shuffle((uint)word.Value, (int)lane.Value);

    /// <summary>A bit for each lane whose word is not zero. The whole warp takes part.</summary>
    public virtual Word Ballot(Word word)
    {
        uint votes = word.Value == 0 ? 0 : 1u << Warp.LaneIdx;
        for (int distance = 1; distance < Warp.WarpSize; distance *= 2)
            votes |= Warp.Shuffle(votes, Warp.LaneIdx ^ distance);
        return votes;
    }

    /// <summary>
    /// Reads one, two or four words, from <paramref name="offset"/> words past the address. That place must be aligned
    /// to their length.
    /// </summary>
    public virtual unsafe Word[] Load(Address address, int offset, int count)
    {
        Word[] words = new Word[count];
        for (int i = 0; i < count; i++)
            words[i] = ((uint*)address.Base.Value)[offset + i];
        return words;
    }

    public virtual unsafe void Store(Address address, int offset, Word[] words)
    {
        for (int i = 0; i < words.Length; i++)
            ((uint*)address.Base.Value)[offset + i] = (uint)words[i].Value;
    }

    /// <summary>Waits until every thread of the group has come here.</summary>
    public virtual void SyncGroup() => Group.Barrier();

    /// <summary>Computes nothing, but ptxas moves no instruction across it.</summary>
    public virtual void KeepOrder() { }

    /// <summary>An instruction with a 32-bit result. Running uses the value, and printing uses the rest.</summary>
    protected virtual Word Narrow(string opcode, ulong value, params ReadOnlySpan<Word> operands) => (uint)value;

    /// <summary>The same with a 64-bit result.</summary>
    protected virtual Word Wide(string opcode, ulong value, params ReadOnlySpan<Word> operands) => new(value);

    /// <summary>The same for one that may use the carry flag. Bit 32 of the value is its carry or borrow.</summary>
    protected virtual Word Issue(string verb, string type, Carry use, ulong value, params ReadOnlySpan<Word> operands)
    {
        if ((use & Carry.Out) != 0)
            _flag = (value >> 32) & 1;
        return (uint)value;
    }

    private ulong Flag(Carry carry) => (carry & Carry.In) != 0 ? _flag : 0;

    private static double Real(Word word) => BitConverter.UInt64BitsToDouble(word.Value);

    private static ulong BitsOf(double real) => BitConverter.DoubleToUInt64Bits(real);
}
