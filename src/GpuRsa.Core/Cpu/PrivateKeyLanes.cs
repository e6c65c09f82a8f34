using GpuRsa.Backends;
using GpuRsa.Buffers;
using GpuRsa.Cpu.Lanes;
using GpuRsa.Keys;

namespace GpuRsa.Cpu;

/// <summary>
/// Adds what <see cref="PrivateOperation"/> needs of each row's private key. A row has two <em>halves</em>: a power
/// modulo p, in an even lane, and one modulo q, in the next. So a <em>quartet</em> of rows fills the lanes, and a group
/// has up to two quartets. A key's tables gain its recombiner, and R² modulo each prime.
/// </summary>
internal sealed unsafe class PrivateKeyLanes : KeyLanes
{
    public const int RowsInQuartet = Digits.Lanes / 2;

    private readonly Moduli[] _primes;
    private readonly Digits[] _exponents;
    private Digits? _inverse;

    public PrivateKeyLanes(Work work, LaneKind kind, int mostRows, KeyTableCache cache, Arena arena)
        : base(work, kind, mostRows, cache, arena)
    {
        Half = new(kind, Size.PrimeBits, LanesFor(mostRows), arena);
        Recombiner = Whole.NewDigits();
        int quartets = QuartetsFor(mostRows);
        (_primes, _exponents) = (new Moduli[quartets], new Digits[quartets]);
        for (int quartet = 0; quartet < quartets; quartet++)
        {
            _primes[quartet] = Half.NewModuli();
            _exponents[quartet] = Half.NewExponents(Size.PrimeBits);
        }
    }

    /// <summary>Arithmetic modulo the primes.</summary>
    public Montgomery Half { get; }

    /// <summary>q·(1/q mod p), which is 1 modulo p and 0 modulo q, in Montgomery form modulo n.</summary>
    public Digits Recombiner { get; }

    protected override int TableLength => base.TableLength + Recombiner.Count + 2 * _primes[0].RSquared.Count;

    /// <summary>The lanes that the first quartet of so many rows takes.</summary>
    public static int LanesFor(int rows) => 2 * Math.Min(RowsInQuartet, rows);

    /// <summary>p and q for each row of a quartet, in a group of so many rows.</summary>
    public Moduli Primes(int quartet, int groupRows) =>
        _primes[quartet].First(LanesFor(groupRows - quartet * RowsInQuartet));

    /// <summary>d mod (p − 1) and d mod (q − 1), in the same lanes as the primes.</summary>
    public Digits Exponents(int quartet) => _exponents[quartet];

    protected override void LoadNumbers(int row, WorkKey key)
    {
        base.LoadNumbers(row, key);
        PrivateNumbers secret = key.Secret!;
        (int quartet, int even) = HalvesOf(row);
        _primes[quartet].Values.Load(even, secret.P);
        _primes[quartet].Values.Load(even + 1, secret.Q);
        _exponents[quartet].Load(even, secret.DP);
        _exponents[quartet].Load(even + 1, secret.DQ);
    }

    protected override void BuildTables()
    {
        base.BuildTables();
        Digits inverse = _inverse ??= Whole.NewDigits();
        for (int row = 0; row < ReadyRows; row++)
        {
            PrivateNumbers secret = KeyOf(row).Secret!;
            Recombiner.Load(row, secret.Q);
            inverse.Load(row, secret.InverseQ);
        }

        // Each product divides by R. So q becomes q·R, then q·(1/q mod p), and then that times R.
        Moduli n = Modulus(ReadyRows);
        Whole.Multiply(Recombiner, n.RSquared, n);
        Whole.Multiply(Recombiner, inverse, n);
        Whole.Multiply(Recombiner, n.RSquared, n);

        // The shorter prime's exact length is secret, but it is at least what the longer one leaves of n.
        int minPrimeBits = Math.Max(1, Size.ModulusBits - Size.PrimeBits);
        for (int quartet = 0; quartet < QuartetsFor(ReadyRows); quartet++)
            Half.Prepare(Primes(quartet, ReadyRows), minPrimeBits);
    }

    protected override void SetConstants()
    {
        base.SetConstants();
        for (int quartet = 0; quartet < QuartetsFor(ReadyRows); quartet++)
            Half.SetConstants(Primes(quartet, ReadyRows));
    }

    protected override Span<long> SetTables(int row, Span<long> tables)
    {
        (int quartet, int even) = HalvesOf(row);
        tables = base.SetTables(row, tables);
        tables = Recombiner.SetLane(row, tables);
        tables = _primes[quartet].RSquared.SetLane(even, tables);
        return _primes[quartet].RSquared.SetLane(even + 1, tables);
    }

    protected override Span<long> GetTables(int row, Span<long> tables)
    {
        (int quartet, int even) = HalvesOf(row);
        tables = base.GetTables(row, tables);
        tables = Recombiner.GetLane(row, tables);
        tables = _primes[quartet].RSquared.GetLane(even, tables);
        return _primes[quartet].RSquared.GetLane(even + 1, tables);
    }

    private static (int Quartet, int EvenLane) HalvesOf(int row) => (row / RowsInQuartet, 2 * (row % RowsInQuartet));

    private static int QuartetsFor(int rows) => (rows + RowsInQuartet - 1) / RowsInQuartet;
}
