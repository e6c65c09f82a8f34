using GpuRsa.Gpu.Ptx;
using ILGPU;

namespace GpuRsa.Gpu.Families;

/// <summary>Montgomery arithmetic modulo one item's modulus, as one thread sees it.</summary>
internal interface IRing<TRow> where TRow : unmanaged
{
    /// <summary>The plain number 1, by which a value leaves Montgomery form.</summary>
    TRow Unit { get; }

    /// <summary>
    /// x², or else x times the table's entry. One method, so that a kernel holds one copy of the reduction.
    /// </summary>
    TRow Step(TRow x, bool square, WindowTable<TRow> table, int entries, int digit);
}

/// <param name="Team">Threads for each item.</param>
/// <param name="Values">
/// The bases in Montgomery form, then the state between launches, then the plain powers, not fully reduced.
/// </param>
/// <param name="Modulus">Odd.</param>
/// <param name="One">1 in Montgomery form.</param>
/// <param name="Exponent">In 32-bit limbs, with zeros up to a word past the last window.</param>
/// <param name="Tables">Where the threads' window tables start.</param>
/// <param name="Window">Bits in a window, at least 2.</param>
/// <param name="Windows">How many cover the exponent.</param>
/// <param name="FirstTurn">A long exponentiation is cut into several launches, which each take some turns.</param>
/// <param name="EndTurn">The first turn that this launch leaves.</param>
internal readonly record struct PowerArguments(
    int Team, Region Values, Region Modulus, Region One, Region Exponent, int Tables, int Window, int Windows,
    int FirstTurn, int EndTurn);

/// <summary>
/// Fixed-window exponentiation, for every family that holds numbers in limbs. May leak: the lengths of the modulus and
/// the exponent.
/// </summary>
/// <remarks>
/// Cut the exponent into windows of w bits, and make a table of the base to every power below 2^w. Then go down the
/// windows. Squaring the power so far w times shifts its exponent up by a window, and multiplying by the table's entry
/// for the next window's digit fills that in. A zero digit multiplies by 1, and every entry is read each time, so
/// neither the instructions nor the addresses depend on the exponent.
///
/// The work is one loop of turns, each of which ends in a multiplication, so that a kernel holds one copy of that.
/// Turn i, for i below 2^w, computes the table's entry i. Then there is a turn for each window. The last multiplies by
/// the plain number 1, which takes the power out of Montgomery form.
/// </remarks>
internal static class WindowedPower
{
    /// <summary>Entries 0 and 1 need no computing.</summary>
    public const int FirstTurn = 2;

    public static int Windows(int exponentBits, int window) => (exponentBits + window - 1) / window;

    public static int EndTurn(int window, int windows) => (1 << window) + windows + 1;

    /// <summary>The bits of an exponent from <paramref name="bit"/> up. A window may lie across two words.</summary>
    public static uint BitsFrom(ArrayView<uint> memory, int exponent, int bit)
    {
        int word = exponent + (bit >> 5);
        ulong twoWords = memory[word] | ((ulong)memory[word + 1] << 32);
        return (uint)(twoWords >> (bit & 31));
    }

    public static TRow Run<TRing, TRow>(
        TRing ring, TRow x, TRow one, ArrayView<uint> memory, PowerArguments arguments, int item)
        where TRing : struct, IRing<TRow> where TRow : unmanaged
    {
        int entries = 1 << arguments.Window;
        int lastTurn = entries + arguments.Windows;
        WindowTable<TRow> table = new(memory, arguments.Tables, entries);
        if (arguments.FirstTurn == FirstTurn)
        {
            table.Store(0, one);
            table.Store(1, x);
        }

        for (int turn = arguments.FirstTurn; turn < arguments.EndTurn; turn++)
        {
            // Unless this is a window's turn, the factor is entry 1. That is no secret, so the shortest scan will do.
            int digit = 1;
            int scanned = WindowTable<TRow>.Batch;
            int squarings = 0;
            if (turn == lastTurn)
            {
                table.Store(1, ring.Unit);
            }
            else if (turn >= entries)
            {
                int bit = (lastTurn - 1 - turn) * arguments.Window;
                digit = (int)BitsFrom(memory, arguments.Exponent.At(item), bit) & (entries - 1);
                scanned = entries;

                // The power starts as 1, which there is no need to square.
                if (turn == entries)
                    x = table.Load(0);
                else
                    squarings = arguments.Window;
            }

            // The last step, with no squarings left, is the multiplication.
            for (; squarings >= 0; squarings--)
                x = ring.Step(x, square: squarings > 0, table, scanned, digit);
            if (turn < entries)
                table.Store(turn, x);
        }
        return x;
    }
}
