using System.Diagnostics;
using System.Runtime.Intrinsics;
using GpuRsa.Arithmetic;
using GpuRsa.Backends;
using GpuRsa.Buffers;
using GpuRsa.Cpu.Lanes;
using GpuRsa.Diagnostics;

namespace GpuRsa.Cpu;

/// <summary>Computes x^d mod n by the Chinese remainder theorem (CRT), and checks each result.</summary>
/// <remarks>
/// <para>
/// As n = p·q, a number below n is determined by its remainders modulo p and modulo q. So the power is taken modulo
/// each prime instead. There the numbers are half as long, and so is the exponent, since by Fermat's theorem only
/// d mod (p − 1) matters modulo p. The two halves together take about a quarter of the work.
/// </para>
/// <para>
/// Call their results a and b. The key's <em>recombiner</em> u is 1 modulo p and 0 modulo q. So b + (a − b)·u is a
/// modulo p, and b modulo q, and is the answer.
/// </para>
/// <para>
/// If a fault spoils only a, the answer is still right modulo q. Its e-th power less x is then a multiple of q and not
/// of p, and anyone who sees it can factor n. So each result is raised to e, and leaves only if that gives x again.
/// </para>
/// </remarks>
internal sealed unsafe class PrivateOperation : IGroupOperation
{
    private const int RowsInQuartet = PrivateKeyLanes.RowsInQuartet;

    private readonly PrivateKeyLanes _keys;
    private readonly SizeClass _size;
    private readonly int _rowLength;

    /// <summary>A quartet's inputs, each in two lanes, and its halves.</summary>
    private readonly Digits _wide, _halves;

    /// <summary>A group's a and b, with a row in each lane. The check takes them over.</summary>
    private readonly Digits _a, _b;

    /// <summary>A half on its way from the digits of a prime to those of n, which may have another width.</summary>
    private readonly byte* _transfer;

    public PrivateOperation(Work work, LaneKind kind, int mostRows, KeyTableCache cache, Arena arena)
    {
        _keys = new(work, kind, mostRows, cache, arena);
        (_size, _rowLength) = (work.Size, work.InputLength);
        (_wide, _halves) = (_keys.Half.NewDigits(times: 2), _keys.Half.NewDigits());
        (_a, _b) = (_keys.Whole.NewDigits(), _keys.Whole.NewDigits());
        _transfer = arena.Take<byte>(_size.PrimeLength);
    }

    /// <summary>A group in which a row fails its check is computed once more, from fresh tables.</summary>
    public void Compute(int first, ReadOnlySpan<byte> inputs, Span<byte> results, Span<bool> passed)
    {
        _keys.Load(first, passed.Length);
        ComputeOnce(inputs, results, passed);
        if (!passed.Contains(false))
            return;
        EngineMetrics.RecordFaults(passed.Count(false), recomputed: true);
        _keys.Rebuild(passed);
        ComputeOnce(inputs, results, passed);
    }

    /// <summary>
    /// Passes each result that is below n and whose e-th power is its input, and zeroes the others. It starts from the
    /// very bytes that would leave and ends at the very bytes that came, so it covers all between.
    /// </summary>
    public void Check(ReadOnlySpan<byte> inputs, Span<byte> results, Span<bool> passed)
    {
        (Digits powers, Digits expected) = (_a, _b);
        for (int row = 0; row < passed.Length; row++)
            powers.Load(row, results.Slice(row * _rowLength, _rowLength));
        _keys.RaiseToPublic(powers, passed.Length);
        for (int row = 0; row < passed.Length; row++)
            expected.Load(row, inputs.Slice(row * _rowLength, _rowLength));
        Vector512<long> differences = powers.Differences(expected);

        for (int row = 0; row < passed.Length; row++)
        {
            // The range is checked on the bytes, since their top bits may lie above the digits.
            Span<byte> result = results.Slice(row * _rowLength, _rowLength);
            Mask isInRange = SecretBytes.Less(result, _keys.KeyOf(row).Public.ModulusBytes);
            long difference = differences[row];
            Mask givesInput = Mask.IsZero((uint)difference | (uint)(difference >> 32));

            // Only a fault clears this bit, and the caller is told of it.
            passed[row] = (isInRange & givesInput).IsSetVarTime();
            if (!passed[row])
                result.Clear();
        }
    }

    private void ComputeOnce(ReadOnlySpan<byte> inputs, Span<byte> results, Span<bool> passed)
    {
        int rows = passed.Length;
        Debug.Assert(inputs.Length == rows * _rowLength && results.Length == inputs.Length);
        for (int quartet = 0; quartet * RowsInQuartet < rows; quartet++)
            RaiseHalves(inputs, quartet, _keys.Primes(quartet, rows));

        // (a − b)·u mod n is a multiple of q, so it is at most n − q. As b is below q, the sum needs no reducing.
        // The recombiner is held as u·R, which cancels the product's division by R.
        _a.Subtract(_b);
        _keys.Whole.Multiply(_a, _keys.Recombiner, _keys.Modulus(rows));
        _a.Add(_b);

        for (int row = 0; row < rows; row++)
            _a.Store(row, results.Slice(row * _rowLength, _rowLength));
        Check(inputs, results, passed);
    }

    /// <summary>Works out a and b for each row of one quartet.</summary>
    private void RaiseHalves(ReadOnlySpan<byte> inputs, int quartet, in Moduli primes)
    {
        int firstRow = quartet * RowsInQuartet;
        for (int lane = 0; lane < primes.Lanes; lane++)
        {
            int row = firstRow + lane / 2;
            _wide.Load(lane, inputs.Slice(row * _rowLength, _rowLength));
        }
        _keys.Half.Shorten(_wide, _halves, primes);
        _keys.Half.Raise(_halves, _keys.Exponents(quartet), _size.PrimeBits, primes);

        Span<byte> transfer = new(_transfer, _size.PrimeLength);
        for (int lane = 0; lane < primes.Lanes; lane++)
        {
            Digits destination = lane % 2 == 0 ? _a : _b;
            _halves.Store(lane, transfer);
            destination.Load(firstRow + lane / 2, transfer);
        }
    }
}
