using GpuRsa.Gpu.Ptx;
using ILGPU.IR.Intrinsics;
using static GpuRsa.Gpu.Ptx.RegisterRow;

namespace GpuRsa.Gpu.Families.Residues;

/// <summary>
/// The unrolled parts of this folder's kernels. See <see cref="Intrinsics"/>. Most end with the four arguments that
/// make a <see cref="ThreadMemory"/>, of which the ticket stands for a <see cref="Baked"/> layout.
/// </summary>
internal static class ResidueOps
{
    /// <summary>Every fourth word from each of two items, as a row.</summary>
    public static TRow Gather<TRow>(ref uint first, ref uint second) where TRow : unmanaged =>
        Gather<TRow>(ref first, ref second, Length<TRow>());

    /// <summary>The reverse of <see cref="Gather{TRow}(ref uint, ref uint)"/>.</summary>
    [IntrinsicImplementation]
    public static void Scatter<TRow>(ref uint first, ref uint second, TRow row) where TRow : unmanaged =>
        Scatter(new(), At(ref first), At(ref second), Words(row));

    /// <summary>
    /// The same value, but computed here. ILGPU would move that work to its first use, even into a loop.
    /// </summary>
    [IntrinsicImplementation]
    public static T Now<T>(T value) where T : unmanaged => Row<T>(Now(new(), Words(value)));

    /// <summary>Stores one of a thread's own rows, whose first word is given.</summary>
    [IntrinsicImplementation]
    public static void Keep<TRow>(ref uint first, TRow row) where TRow : unmanaged =>
        Keep(new(), At(ref first), Words(row));

    /// <inheritdoc cref="ByteMatrix.FenceStores"/>
    [IntrinsicImplementation]
    public static void FenceStores() => FenceStores(new());

    /// <summary>Stores what the group does not share, and sends for the first strip of a streamed matrix.</summary>
    [IntrinsicImplementation]
    public static void Start<TRow>(
        Join<TRow, TRow> modulusWords, TRow one, ref uint buffer, ref uint shared, ThreadSeat seat, int ticket)
        where TRow : unmanaged =>
        Start(new(), Words(modulusWords), Words(one), At(ref buffer), At(ref shared), Words(seat), ticket);

    [IntrinsicImplementation]
    public static void Stop(ref uint buffer, ref uint shared, ThreadSeat seat, int ticket) =>
        Stop(new(), At(ref buffer), At(ref shared), Words(seat), ticket);

    [IntrinsicImplementation]
    public static TRow Square<TRow>(TRow x, ref uint buffer, ref uint shared, ThreadSeat seat, int ticket)
        where TRow : unmanaged =>
        Row<TRow>(Square(new(), Words(x), At(ref buffer), At(ref shared), Words(seat), ticket));

    [IntrinsicImplementation]
    public static TRow Multiply<TRow>(
        TRow x, TRow y, ref uint buffer, ref uint shared, ThreadSeat seat, int ticket)
        where TRow : unmanaged =>
        Row<TRow>(Multiply(new(), Words(x), Words(y), At(ref buffer), At(ref shared), Words(seat), ticket));

    /// <summary>
    /// For each item, the entry that the lowest bits of its digit name. The whole table is read, whatever they are.
    /// </summary>
    [IntrinsicImplementation]
    public static TRow Scan<TRow>(
        Join<uint, uint> digits, ref uint buffer, ref uint shared, ThreadSeat seat, int ticket)
        where TRow : unmanaged =>
        Row<TRow>(Scan(new(), Words(digits), At(ref buffer), At(ref shared), Words(seat), ticket));

    /// <summary>sum + row·digit, where the sum has two words more than the row.</summary>
    [IntrinsicImplementation]
    public static TSum AddProduct<TSum, TRow>(TSum sum, TRow row, uint digit)
        where TSum : unmanaged where TRow : unmanaged =>
        Row<TSum>(AddProduct(new(), Words(sum), Words(row), digit));

    [IntrinsicImplementation]
    private static TRow Gather<TRow>(ref uint first, ref uint second, int length) where TRow : unmanaged =>
        Row<TRow>(Gather(new(), At(ref first), At(ref second), length));

    private static Word[] Gather(Machine machine, Address first, Address second, int length) =>
    [
        .. from slot in Enumerable.Range(0, length / 2)
           from item in (Address[])[first, second]
           select machine.Load(item, ByteMatrix.Quad * slot, 1)[0],
    ];

    private static void Scatter(Machine machine, Address first, Address second, Word[] row)
    {
        for (int i = 0; i < row.Length; i++)
        {
            Address item = i % 2 == 0 ? first : second;
            int slot = i / 2;
            machine.Store(item, ByteMatrix.Quad * slot, [row[i]]);
        }
    }

    private static Word[] AddProduct(Machine machine, Word[] sum, Word[] row, Word digit)
    {
        ProductSum product = new(machine, row.Length + 1);
        product.AddRow(row, digit, 0);
        return machine.Add(sum, product.Take(row.Length + 1));
    }

    private static Word[] Now(Machine _, Word[] value) => value;

    private static void Keep(Machine machine, Address first, Word[] row)
    {
        for (int i = 0; i < row.Length; i += 2)
            machine.Store(first, i * ResidueLayout.Interleaved, row[i..(i + 2)]);
    }

    private static void FenceStores(Machine machine) => ByteMatrix.FenceStores(machine);

    private static void Start(
        Machine machine, Word[] modulusWords, Word[] one, Address buffer, Address shared, Word[] seat, int ticket)
    {
        ThreadMemory memory = new(machine, buffer, shared, seat, ticket);
        if (!memory.Layout.OwnMatrix)
        {
            memory.Store(memory.Layout.ModulusRow, modulusWords);
            memory.Store(memory.Layout.TableRow, one);
        }
        if (memory.Layout.Streams)
            memory.StartStreaming();
    }

    private static void Stop(Machine machine, Address buffer, Address shared, Word[] seat, int ticket)
    {
        ThreadMemory memory = new(machine, buffer, shared, seat, ticket);
        if (memory.Layout.Streams)
            memory.StopStreaming();
    }

    private static Word[] Square(
        Machine machine, Word[] x, Address buffer, Address shared, Word[] seat, int ticket) =>
        new ResidueProduct(machine, new(machine, buffer, shared, seat, ticket)).Square(x);

    private static Word[] Multiply(
        Machine machine, Word[] x, Word[] y, Address buffer, Address shared, Word[] seat, int ticket) =>
        new ResidueProduct(machine, new(machine, buffer, shared, seat, ticket)).Multiply(x, y);

    /// <summary>
    /// Chooses as in a knockout tournament. A digit's lowest bit picks one of each pair of entries, its next bit one of
    /// each pair of those, and so on. Every pick is bit logic under a mask.
    /// </summary>
    private static Word[] Scan(
        Machine machine, Word[] digits, Address buffer, Address shared, Word[] seat, int ticket)
    {
        ThreadMemory memory = new(machine, buffer, shared, seat, ticket);
        int window = memory.Layout.Tuning.Window;
        Word Mask(Word digit, int bit) => machine.Subtract(0, machine.And(machine.ShiftRight(digit, bit), 1));
        Word[] MasksOfItems(int bit) => Array.ConvertAll(digits, digit => Mask(digit, bit));
        Word[][] masks = [.. Enumerable.Range(0, window).Select(MasksOfItems)];

        // Of the entries from the first on, the one that so many of the digit's lowest bits name.
        Word[] Choose(int firstEntry, int bits, int slot)
        {
            if (bits == 0)
                return memory.LoadEntry(firstEntry, slot);
            int bit = bits - 1;
            Word[] ifSet = Choose(firstEntry + (1 << bit), bit, slot);
            Word[] ifClear = Choose(firstEntry, bit, slot);
            return [.. masks[bit].Select((mask, item) => machine.Select(mask, ifSet[item], ifClear[item]))];
        }

        List<Word> chosen = [];
        for (int slot = 0; slot < memory.Layout.Slots; slot++)
        {
            chosen.AddRange(Choose(firstEntry: 0, window, slot));

            // Left alone, ptxas would start more loads of a long table than it has registers for.
            if (memory.Layout.Streams && slot % 4 == 3)
                machine.KeepOrder();
        }
        return [.. chosen];
    }
}
