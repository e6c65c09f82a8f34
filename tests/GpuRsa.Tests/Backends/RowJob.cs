using System.Numerics;
using GpuRsa.Backends;
using GpuRsa.Tests.Keys;

namespace GpuRsa.Tests.Backends;

/// <summary>
/// A batch that goes round a few distinct rows, so that a large one costs the reference little. It notes each row
/// that comes back wrong, failed, twice or never.
/// </summary>
internal sealed class RowJob(byte[][] inputs, byte[][] expected, int count) : IRowJob
{
    private readonly int[] _drains = new int[count];
    private readonly SortedSet<int> _wrong = [], _failed = [];

    public int Count => count;

    /// <summary>Runs before any rows are filled.</summary>
    public Action? Filling { get; init; }

    /// <summary>Runs before any rows are drained.</summary>
    public Action? Draining { get; init; }

    /// <summary>Rows that passed with a wrong value, or failed and held anything but zeros.</summary>
    public IReadOnlyCollection<int> Wrong => _wrong;

    public IReadOnlyCollection<int> Failed => _failed;

    public static RowJob Of(IEnumerable<(BigInteger Input, BigInteger Result)> rows, int length, int? count = null)
    {
        (BigInteger Input, BigInteger Result)[] all = [.. rows];
        byte[][] inputs = [.. all.Select(row => TestKeys.Bytes(row.Input, length))];
        byte[][] results = [.. all.Select(row => TestKeys.Bytes(row.Result, length))];
        return new(inputs, results, count ?? all.Length);
    }

    /// <summary>Takes the expected results from BigInteger.</summary>
    public static RowJob Of(
        PowerShape shape, IEnumerable<(BigInteger Base, BigInteger Exponent, BigInteger Modulus)> rows,
        int? count = null)
    {
        byte[] Bytes(BigInteger number) => TestKeys.Bytes(number, shape.ModulusLength);
        List<byte[]> inputs = [], results = [];
        foreach ((BigInteger x, BigInteger exponent, BigInteger modulus) in rows)
        {
            inputs.Add([.. Bytes(x), .. Bytes(modulus), .. TestKeys.Bytes(exponent, shape.ExponentLength)]);
            results.Add(Bytes(BigInteger.ModPow(x, exponent, modulus)));
        }
        return new([.. inputs], [.. results], count ?? inputs.Count);
    }

    /// <summary>The same rows, to be run afresh.</summary>
    public RowJob Again(int newCount, Action? filling = null, Action? draining = null) =>
        new(inputs, expected, newCount) { Filling = filling, Draining = draining };

    public void Fill(int first, Span<byte> rows)
    {
        Filling?.Invoke();
        for (int item = first; !rows.IsEmpty; item++, rows = rows[inputs[0].Length..])
        {
            Assert.True(item < count, "A row past the end was filled.");
            inputs[item % inputs.Length].CopyTo(rows);
        }
    }

    public void Drain(int first, Span<byte> rows, ReadOnlySpan<bool> passed)
    {
        Draining?.Invoke();
        int length = expected[0].Length;
        Assert.Equal(passed.Length * length, rows.Length);
        for (int i = 0; i < passed.Length; i++)
        {
            Interlocked.Increment(ref _drains[first + i]);
            Span<byte> row = rows.Slice(i * length, length);
            byte[] answer = expected[(first + i) % expected.Length];
            if (passed[i] ? !row.SequenceEqual(answer) : row.ContainsAnyExcept((byte)0))
                Note(_wrong, first + i);
            if (!passed[i])
                Note(_failed, first + i);
        }
        rows.Fill(0xA5);
    }

    public void AssertAllRight()
    {
        if (_wrong.Count + _failed.Count > 0)
        {
            int first = _wrong.Concat(_failed).Min();
            Assert.Fail($"Of {count} rows, {_wrong.Count} are wrong and {_failed.Count} failed their check: "
                + $"{string.Join(", ", _wrong.Union(_failed).Take(20))}. "
                + $"Input {first} is {Convert.ToHexString(inputs[first % inputs.Length])}.");
        }
        Assert.Equal(-1, _drains.AsSpan().IndexOfAnyExcept(1));
    }

    private static void Note(SortedSet<int> rows, int row)
    {
        lock (rows)
            rows.Add(row);
    }
}
