using GpuRsa.Gpu.Ptx;
using ILGPU;
using static GpuRsa.Gpu.Families.Residues.ResidueLayout;

namespace GpuRsa.Gpu.Families.Residues;

/// <summary>
/// Fixed-window exponentiation in base B: the method of <see cref="WindowedPower"/>, over
/// <see cref="ResidueProduct"/>. A quad of threads holds two items, as the tensor cores want them, so there are two
/// threads for each item. May leak: the lengths of the modulus and the exponent.
/// </summary>
/// <typeparam name="TRow">A thread's part of two numbers.</typeparam>
/// <typeparam name="TLayout">A <see cref="Baked"/> <see cref="ResidueLayout"/>.</typeparam>
internal static class ResiduePower<TRow, TLayout> where TRow : unmanaged where TLayout : unmanaged
{
    /// <summary>Words that a thread copies or wipes at once.</summary>
    private const int Piece = 4;

    private static int Ticket => Baked.Ticket<TLayout>();

    /// <summary>The words that a warp's rows take together.</summary>
    private static int RowPitch => Interleaved * RegisterRow.Length<TRow>();

    /// <summary>This thread's index in its quad.</summary>
    private static int Rank => Group.IdxX & (ByteMatrix.Quad - 1);

    public static void Raise(ArrayView<uint> memory, ResiduePowerArguments arguments)
    {
        ArrayView<uint> shared = SharedMemory.GetDynamic<uint>();
        int firstThread = Grid.IdxX * arguments.BusyThreads;
        int firstItem = firstThread / 2;
        Copy(memory, shared, arguments.Preloads.Reducers, firstItem);
        Copy(memory, shared, arguments.Preloads.One, firstItem);
        Copy(memory, shared, arguments.Preloads.ToA, firstItem);
        Copy(memory, shared, arguments.Preloads.ToB, firstItem);
        ResidueOps.FenceStores();
        Group.Barrier();

        // A warpgroup works as one. Its threads past the last item work on spare rows.
        int firstOfWarpgroup = Group.IdxX & -Warpgroup;
        bool isBusy = firstOfWarpgroup < arguments.BusyThreads;
        bool hasItems = firstThread + firstOfWarpgroup < 2 * arguments.Count;
        if (isBusy & hasItems)
            TakeTurns(memory, shared, arguments, firstThread + Group.IdxX);

        // Shared memory holds the tables, and the next kernel could read it.
        Group.Barrier();
        for (int i = Piece * Group.IdxX; i < arguments.Rows.SharedWords; i += Piece * Group.DimX)
            RowOps.Store(ref shared[i], default(FourWords));
    }

    /// <summary>
    /// A turn ends in a multiplication, so that the kernel holds one copy of that. The first turns fill the table,
    /// then there is one for each window, and the last is for the last factor.
    /// </summary>
    private static void TakeTurns(
        ArrayView<uint> memory, ArrayView<uint> shared, ResiduePowerArguments arguments, int thread)
    {
        (ResidueOperands operands, ResidueRows rows) = (arguments.Operands, arguments.Rows);
        int item = (thread >> 2) * 2; // The quad's first. Its second is the next.
        int entries = 1 << rows.Window;
        int lastTurn = entries + arguments.Windows.Count;
        int firstExponent = ResidueOps.Now(operands.Exponents.At(item));
        int secondExponent = ResidueOps.Now(operands.Exponents.At(item + 1));
        ThreadSeat seat = ResidueOps.Now(new ThreadSeat(
            Rank,
            FirstLane: Warp.LaneIdx - Rank,
            Near: rows.NearAt + FirstWord(Group.IdxX, rows.NearRows),
            Far: rows.Far.At(0) + FirstWord(thread, rows.FarRows)));

        Join<TRow, TRow> modulusWords = Load<Join<TRow, TRow>>(memory, operands.ModulusWords, item);
        TRow one = Load<TRow>(memory, operands.Ones, item);
        ResidueOps.Start(modulusWords, one, ref memory[0], ref shared[0], seat, Ticket);

        TRow x = Load<TRow>(memory, operands.Bases, item);
        for (int turn = 1; turn <= lastTurn; turn++)
        {
            // While the table fills, x is the base to the power of the turn.
            if (turn < entries)
                Keep(memory, shared, seat, rows.TableRow + turn, rows.NearRows, x);
            if (turn == entries - 1)
            {
                x = Load<TRow>(memory, operands.Start, item);
                continue;
            }

            TRow factor;
            if (turn < entries)
            {
                factor = Load<TRow>(memory, operands.Bases, item);
            }
            else if (turn == lastTurn)
            {
                factor = Load<TRow>(memory, operands.LastFactor, item);
            }
            else
            {
                int windowsDone = turn - entries;
                int bit = (arguments.Windows.Top - windowsDone) * rows.Window;
                Join<uint, uint> digits = new(
                    WindowedPower.BitsFrom(memory, firstExponent, bit),
                    WindowedPower.BitsFrom(memory, secondExponent, bit));
                int squarings = windowsDone == 0 ? arguments.Windows.TopSquarings : rows.Window;
                for (; squarings > 0; squarings--)
                    x = ResidueOps.Square(x, ref memory[0], ref shared[0], seat, Ticket);
                factor = ResidueOps.Scan<TRow>(digits, ref memory[0], ref shared[0], seat, Ticket);
            }
            x = ResidueOps.Multiply(x, factor, ref memory[0], ref shared[0], seat, Ticket);
        }
        ResidueOps.Stop(ref memory[0], ref shared[0], seat, Ticket);
        Region powers = operands.Powers;
        ResidueOps.Scatter(ref memory[powers.At(item) + Rank], ref memory[powers.At(item + 1) + Rank], x);
    }

    private static void Copy(ArrayView<uint> memory, ArrayView<uint> shared, Preload words, int item)
    {
        int from = ResidueOps.Now(words.From.At(item));
        for (int i = Piece * Group.IdxX; i < words.Words; i += Piece * Group.DimX)
            RowOps.Store(ref shared[words.To + i], RowOps.Load<FourWords>(ref memory[from + i]));
    }

    /// <summary>Where a thread's rows start, if every thread has so many. A slot is two words.</summary>
    private static int FirstWord(int thread, int rows)
    {
        int warp = thread >> 5;
        int lane = thread & (Interleaved - 1);
        return warp * rows * RowPitch + 2 * lane;
    }

    private static T Load<T>(ArrayView<uint> memory, Region region, int item) where T : unmanaged =>
        ResidueOps.Gather<T>(ref memory[region.At(item) + Rank], ref memory[region.At(item + 1) + Rank]);

    private static void Keep(
        ArrayView<uint> memory, ArrayView<uint> shared, ThreadSeat seat, int row, int nearRows, TRow x)
    {
        if (row < nearRows)
            ResidueOps.Keep(ref shared[seat.Near + row * RowPitch], x);
        else
            ResidueOps.Keep(ref memory[seat.Far + (row - nearRows) * RowPitch], x);
    }
}
