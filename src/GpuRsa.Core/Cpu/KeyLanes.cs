using System.Diagnostics;
using System.Runtime.InteropServices;
using GpuRsa.Backends;
using GpuRsa.Buffers;
using GpuRsa.Cpu.Lanes;

namespace GpuRsa.Cpu;

/// <summary>
/// Puts the key of each row of a group into that row's lane, for one thread.
/// May leak: which keys are used, and which were cached.
/// </summary>
/// <remarks>
/// A lane needs three things. The key's own <em>numbers</em> are read from the key. Its <em>tables</em>, here only
/// R² mod n, are slow to work out, so they are kept in a cache; if a lane's are missing, all lanes build theirs at
/// once, in constant time. The multiplier's <em>constants</em> are quick to work out but large, so they are never kept.
/// </remarks>
internal unsafe class KeyLanes
{
    private readonly Work _work;
    private readonly LaneKind _kind;
    private readonly KeyTableCache _cache;
    private readonly Arena _arena;
    private readonly Moduli _modulus;

    /// <summary>The keys that the next group needs, and those that the lanes hold.</summary>
    private readonly WorkKey[] _wanted, _keys;
    private long* _tables;
    private Digits? _exponents;

    /// <param name="work">Names each row's key.</param>
    /// <param name="kind">The arithmetic.</param>
    /// <param name="mostRows">No group has more.</param>
    /// <param name="cache">Keeps the tables.</param>
    /// <param name="arena">Holds the lanes.</param>
    public KeyLanes(Work work, LaneKind kind, int mostRows, KeyTableCache cache, Arena arena)
    {
        (_work, _kind, _cache, _arena) = (work, kind, cache, arena);
        (_wanted, _keys) = (new WorkKey[mostRows], new WorkKey[mostRows]);
        Whole = new(kind, work.Size.ModulusBits, mostRows, arena);
        _modulus = Whole.NewModuli();
    }

    /// <summary>Arithmetic modulo each lane's n.</summary>
    public Montgomery Whole { get; }

    /// <summary>
    /// The rows whose keys are ready. A lane past them holds zeros or an earlier key, and its results are ignored.
    /// </summary>
    protected int ReadyRows { get; private set; }

    protected SizeClass Size => _work.Size;

    /// <summary>The digits in one key's tables.</summary>
    protected virtual int TableLength => _modulus.RSquared.Count;

    /// <summary>Room for one key's tables on their way to or from the cache.</summary>
    private Span<long> Tables
    {
        get
        {
            if (_tables is null)
                _tables = _arena.Take<long>(TableLength);
            return new(_tables, TableLength);
        }
    }

    /// <summary>The n of each of the first so many rows.</summary>
    public Moduli Modulus(int rows) => _modulus.First(rows);

    /// <summary>Readies the keys of so many rows. It costs nothing if the lanes hold them already.</summary>
    public void Load(int first, int rows)
    {
        Span<WorkKey> wanted = _wanted.AsSpan(0, rows);
        _work.Keys.CopyTo(first, wanted);
        if (rows <= ReadyRows && wanted.SequenceEqual(_keys.AsSpan(0, rows)))
            return;

        wanted.CopyTo(_keys);
        ReadyRows = rows;
        LoadAllNumbers();
        if (TryReadTables())
        {
            SetConstants();
            return;
        }
        BuildTables();
        StoreTables();
    }

    /// <summary>
    /// After a fault, which may lie in the lanes or in the cache: trusts neither, and starts from the keys.
    /// </summary>
    public void Rebuild(ReadOnlySpan<bool> passed)
    {
        for (int row = 0; row < passed.Length; row++)
        {
            if (!passed[row])
                _cache.Evict(_keys[row].Tables);
        }
        LoadAllNumbers();
        BuildTables();
    }

    /// <summary>x = x^e mod n in the first so many lanes, each under its own key.</summary>
    public void RaiseToPublic(Digits x, int rows)
    {
        Debug.Assert(rows <= ReadyRows);
        if (ShareAnExponent(rows))
        {
            Whole.RaiseToPublic(x, _keys[0].Public.ExponentBytes, Modulus(rows));
            return;
        }

        // One exponent's bits cannot steer all the lanes, so they take the fixed windows of a secret exponent.
        Digits exponents = _exponents ??= Whole.NewExponents(Size.ExponentBits);
        for (int row = 0; row < rows; row++)
            exponents.Load(row, _keys[row].Public.ExponentBytes);
        Whole.Raise(x, exponents, Size.ExponentBits, Modulus(rows));
    }

    public WorkKey KeyOf(int row) => _keys[row];

    protected virtual void LoadNumbers(int row, WorkKey key) => _modulus.Values.Load(row, key.Public.ModulusBytes);

    /// <summary>Works out every lane's tables and constants from its numbers.</summary>
    protected virtual void BuildTables() => Whole.Prepare(Modulus(ReadyRows), Size.ModulusBits);

    /// <summary>Works out the constants of lanes that were given both their numbers and their tables.</summary>
    protected virtual void SetConstants() => Whole.SetConstants(Modulus(ReadyRows));

    /// <summary>Gives a lane its tables, and returns the digits that are left over.</summary>
    protected virtual Span<long> SetTables(int row, Span<long> tables) => _modulus.RSquared.SetLane(row, tables);

    /// <summary>Copies a lane's tables out, and returns the room that is left over.</summary>
    protected virtual Span<long> GetTables(int row, Span<long> tables) => _modulus.RSquared.GetLane(row, tables);

    private void LoadAllNumbers()
    {
        for (int row = 0; row < ReadyRows; row++)
            LoadNumbers(row, _keys[row]);
    }

    /// <summary>Whether a row's key is another than that of the row before.</summary>
    private bool HasNewKey(int row) => row == 0 || _keys[row] != _keys[row - 1];

    private bool TryReadTables()
    {
        for (int row = 0; row < ReadyRows; row++)
        {
            if (HasNewKey(row) && !_cache.TryRead(_keys[row].Tables, _kind, MemoryMarshal.AsBytes(Tables)))
                return false;
            SetTables(row, Tables);
        }
        return true;
    }

    private void StoreTables()
    {
        for (int row = 0; row < ReadyRows; row++)
        {
            if (!HasNewKey(row))
                continue;
            GetTables(row, Tables);
            _cache.Store(_keys[row].Tables, _kind, MemoryMarshal.AsBytes(Tables));
        }
    }

    private bool ShareAnExponent(int rows)
    {
        for (int row = 1; row < rows; row++)
        {
            if (HasNewKey(row) && !_keys[row].Public.ExponentBytes.SequenceEqual(_keys[0].Public.ExponentBytes))
                return false;
        }
        return true;
    }
}
