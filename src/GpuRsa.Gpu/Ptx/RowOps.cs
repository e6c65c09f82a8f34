using ILGPU.IR.Intrinsics;
using static GpuRsa.Gpu.Ptx.Rows;

namespace GpuRsa.Gpu.Ptx;

/// <summary>The whole-row operations that every kernel shares. See <see cref="Intrinsics"/>.</summary>
internal static class RowOps
{
    /// <summary>A row moves in pieces of this many words, and its address is aligned to that.</summary>
    public static int Piece(int length) => 4 - length % 4;

    /// <summary>Reads a row whose pieces are interleaved with those of a constant number of <paramref name="rows"/>.</summary>
    public static TRow Load<TRow>(ref uint first, int rows = 1) where TRow : unmanaged => Load<TRow>(ref first, rows, Length<TRow>());

    [IntrinsicImplementation]
    public static void Store<TRow>(ref uint first, TRow row, int rows = 1) where TRow : unmanaged => Store(new(), At(ref first), Words(row), rows);

    [IntrinsicImplementation]
    public static TRow Select<TRow>(uint mask, TRow ifSet, TRow ifClear) where TRow : unmanaged =>
        Row<TRow>(Select(new(), mask, Words(ifSet), Words(ifClear)));

    [IntrinsicImplementation]
    public static TRow Shuffle<TRow>(TRow row, int lane) where TRow : unmanaged => Row<TRow>(Shuffle(new(), Words(row), (uint)lane));

    [IntrinsicImplementation]
    public static uint Ballot(uint vote) => Row<uint>(Ballot(new(), vote));

    /// <summary>The row whose lowest word is <paramref name="low"/>, then <paramref name="next"/>, then zeros.</summary>
    public static TRow Small<TRow>(uint low, uint next = 0) where TRow : unmanaged => Small(low, next, default(TRow));

    public static Word[] Load(Machine machine, Address first, int rows, int length) => [.. Stream(machine, first, rows, length)];

    /// <summary>Loads each piece only when it is asked for.</summary>
    public static IEnumerable<Word> Stream(Machine machine, Address first, int rows, int length)
    {
        for (int i = 0; i < length; i += Piece(length))
        {
            foreach (Word word in machine.Load(first, i * rows, Piece(length)))
                yield return word;
        }
    }

    public static void Store(Machine machine, Address first, Word[] row, int rows)
    {
        for (int i = 0, piece = Piece(row.Length); i < row.Length; i += piece)
            machine.Store(first, i * rows, row[i..(i + piece)]);
    }

    public static Word[] Shuffle(Machine machine, Word[] row, Word lane) => Array.ConvertAll(row, word => machine.Shuffle(word, lane));

    [IntrinsicImplementation]
    private static TRow Load<TRow>(ref uint first, int rows, int length) where TRow : unmanaged => Row<TRow>(Load(new(), At(ref first), rows, length));

    [IntrinsicImplementation]
    private static TRow Small<TRow>(uint low, uint next, TRow zero) where TRow : unmanaged => Row<TRow>(Small(new(), low, next, Words(zero)));

    private static Word[] Small(Machine _, Word low, Word next, Word[] zero) => [low, next, .. zero[2..]];

    private static Word[] Select(Machine machine, Word mask, Word[] ifSet, Word[] ifClear) =>
        [.. ifSet.Zip(ifClear, (set, clear) => machine.Select(mask, set, clear))];

    private static Word[] Ballot(Machine machine, Word vote) => [machine.Ballot(vote)];
}
