using System.Diagnostics;
using ILGPU.IR.Intrinsics;
using static GpuRsa.Gpu.Ptx.RegisterRow;

namespace GpuRsa.Gpu.Ptx;

/// <summary>The whole-row operations that every kernel shares. See <see cref="Intrinsics"/>.</summary>
internal static class RowOps
{
    /// <summary>
    /// A register row moves in pieces of this many words, and its address is aligned to that. An instruction moves one,
    /// two or four words, so the length must be even.
    /// </summary>
    public static int Piece(int length) => 4 - length % 4;

    /// <summary>Reads a register row from memory.</summary>
    /// <param name="first">Its first word.</param>
    /// <param name="rows">
    /// A constant: how many rows are interleaved there, a piece of each in turn. A warp reads fastest when its lanes'
    /// pieces lie side by side.
    /// </param>
    public static TRow Load<TRow>(ref uint first, int rows = 1) where TRow : unmanaged =>
        Load<TRow>(ref first, rows, Length<TRow>());

    /// <summary>Writes a register row as <see cref="Load{TRow}(ref uint, int)"/> reads it.</summary>
    [IntrinsicImplementation]
    public static void Store<TRow>(ref uint first, TRow row, int rows = 1) where TRow : unmanaged =>
        Store(new(), At(ref first), Words(row), rows);

    /// <summary>Chooses with no branch. The mask is all ones or zero.</summary>
    [IntrinsicImplementation]
    public static TRow Select<TRow>(uint mask, TRow ifSet, TRow ifClear) where TRow : unmanaged =>
        Row<TRow>(Select(new(), mask, Words(ifSet), Words(ifClear)));

    /// <summary>The register row that another lane holds. The whole warp takes part.</summary>
    [IntrinsicImplementation]
    public static TRow Shuffle<TRow>(TRow row, int lane) where TRow : unmanaged =>
        Row<TRow>(Shuffle(new(), Words(row), (uint)lane));

    /// <inheritdoc cref="Machine.Ballot"/>
    [IntrinsicImplementation]
    public static uint Ballot(uint vote) => Row<uint>(Ballot(new(), vote));

    /// <summary>The register row that starts with these two words, and goes on with zeros.</summary>
    public static TRow Small<TRow>(uint low, uint next = 0) where TRow : unmanaged => Small(low, next, default(TRow));

    public static Word[] Load(Machine machine, Address first, int rows, int length) =>
        [.. Stream(machine, first, rows, length)];

    /// <summary>Loads each piece only when it is asked for, so that it takes no register before it is used.</summary>
    public static IEnumerable<Word> Stream(Machine machine, Address first, int rows, int length)
    {
        int piece = Piece(length);
        Debug.Assert(length % piece == 0);
        for (int i = 0; i < length; i += piece)
        {
            foreach (Word word in machine.Load(first, i * rows, piece))
                yield return word;
        }
    }

    public static void Store(Machine machine, Address first, Word[] row, int rows)
    {
        int piece = Piece(row.Length);
        for (int i = 0; i < row.Length; i += piece)
            machine.Store(first, i * rows, row[i..(i + piece)]);
    }

    public static Word[] Shuffle(Machine machine, Word[] row, Word lane) =>
        Array.ConvertAll(row, word => machine.Shuffle(word, lane));

    // An algorithm sees only its arguments, and not TRow. So these two stubs take one more, which tells it the length.
    [IntrinsicImplementation]
    private static TRow Load<TRow>(ref uint first, int rows, int length) where TRow : unmanaged =>
        Row<TRow>(Load(new(), At(ref first), rows, length));

    [IntrinsicImplementation]
    private static TRow Small<TRow>(uint low, uint next, TRow zero) where TRow : unmanaged =>
        Row<TRow>(Small(new(), low, next, Words(zero)));

    private static Word[] Small(Machine _, Word low, Word next, Word[] zero) => [low, next, .. zero[2..]];

    private static Word[] Select(Machine machine, Word mask, Word[] ifSet, Word[] ifClear) =>
        [.. ifSet.Zip(ifClear, (set, clear) => machine.Select(mask, set, clear))];

    private static Word[] Ballot(Machine machine, Word vote) => [machine.Ballot(vote)];
}
