using GpuRsa.Arithmetic;
using GpuRsa.Gpu.Families;
using GpuRsa.Gpu.Ptx;
using ILGPU;

namespace GpuRsa.Benchmarks.Suites.NevesAraujo.Kernels;

/// <summary>
/// A number that a kernel is compiled for. A type argument is the only constant that ILGPU lets a kernel take.
/// </summary>
internal interface IConstant
{
    int Value { get; }
}

/// <summary>Montgomery arithmetic with a thread for each number, and the two kernels over it.</summary>
/// <typeparam name="TOrder">An <see cref="Interleaving"/>.</typeparam>
/// <typeparam name="TSquaring">1 for a dedicated squaring, or 0 to square by multiplying.</typeparam>
/// <typeparam name="TRow">A whole number.</typeparam>
internal readonly struct InterleavedRing<TOrder, TSquaring, TRow>(TRow modulus, uint minusInverse) : IRing<TRow>
    where TOrder : struct, IConstant where TSquaring : struct, IConstant where TRow : unmanaged
{
    public TRow Unit => RowOps.Small<TRow>(1);

    public static void FixedPower(ArrayView<uint> memory, PowerArguments arguments)
    {
        Team team = new(1);
        TRow x = team.Load<TRow>(memory, arguments.Values);
        TRow one = team.Load<TRow>(memory, arguments.One);
        TRow power = WindowedPower.Run(Load(team, memory, arguments), x, one, memory, arguments, team.Item);
        team.Store(memory, arguments.Values, power);
    }

    /// <summary>
    /// A window starts and ends on a set bit, so the table holds odd powers only, and runs of zeros cost no
    /// multiplication. Leaks the exponent, through branches and addresses. The first launch does all the work.
    /// </summary>
    public static void SlidingPowerVarTime(ArrayView<uint> memory, PowerArguments arguments)
    {
        if (arguments.FirstTurn != WindowedPower.FirstTurn)
            return;
        Team team = new(1);
        InterleavedRing<TOrder, TSquaring, TRow> ring = Load(team, memory, arguments);
        WindowTable<TRow> table = new(memory, arguments.Tables, 1 << arguments.Window);

        // The table holds so many odd powers. Two more entries follow them: x², and the plain number 1.
        int odd = 1 << (arguments.Window - 1);
        int squared = odd, unit = odd + 1;
        int exponent = arguments.Exponent.At(team.Item);
        int unread = arguments.Windows * arguments.Window;
        TRow x = team.Load<TRow>(memory, arguments.Values);
        table.Store(0, x);
        table.Store(unit, ring.Unit);

        // A turn is some squarings and a multiplication. The first ones make x², x³, x⁵ and so on. Each of the
        // next takes a window of the exponent, from the top down, and the last leaves Montgomery form.
        for (int turn = 0, entry = 0; entry != unit; turn++)
        {
            int squarings = 0;
            entry = turn < 2 ? 0 : squared;
            if (turn >= odd)
            {
                // The window runs from the highest set bit that is unread to the lowest set bit within its reach.
                int top = unread;
                while (top > 0 && Bits(memory, exponent, top - 1, 1) == 0)
                    top--;
                int bottom = top > arguments.Window ? top - arguments.Window : 0;
                while (bottom < top && Bits(memory, exponent, bottom, 1) == 0)
                    bottom++;
                entry = top == 0 ? unit : Bits(memory, exponent, bottom, top - bottom) >> 1;
                if (turn == odd)
                    x = team.Load<TRow>(memory, arguments.One);
                else
                    squarings = unread - bottom;
                unread = bottom;
            }

            for (; squarings >= 0; squarings--)
            {
                TRow factor = x;
                if (squarings == 0)
                    factor = table.Load(entry);
                x = ring.Step(x, squarings > 0, factor);
            }
            if (turn < odd)
                table.Store(turn == 0 ? squared : turn, x);
        }
        team.Store(memory, arguments.Values, x);
    }

    public TRow Step(TRow x, bool square, WindowTable<TRow> table, int entries, int digit)
    {
        TRow factor = x;
        if (!square)
            factor = table.Scan(entries, digit);
        return Step(x, square, factor);
    }

    private static InterleavedRing<TOrder, TSquaring, TRow> Load(
        Team team, ArrayView<uint> memory, PowerArguments arguments) =>
        new(team.Load<TRow>(memory, arguments.Modulus), Limbs.MinusInverse(memory[arguments.Modulus.At(team.Item)]));

    private static int Bits(ArrayView<uint> memory, int number, int first, int count)
    {
        int at = number + (first >> 5);
        ulong twoWords = memory[at] | ((ulong)memory[at + 1] << 32);
        int mask = (1 << count) - 1;
        return (int)(twoWords >> (first & 31)) & mask;
    }

    private TRow Step(TRow x, bool square, TRow factor) => default(TSquaring).Value == 1 && square
        ? Interleavings.Square(default(TOrder).Value, x, modulus, minusInverse)
        : Interleavings.Multiply(default(TOrder).Value, x, factor, modulus, minusInverse);
}
