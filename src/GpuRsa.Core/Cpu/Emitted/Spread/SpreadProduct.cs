using GpuRsa.Cpu.Emitted.Machine;

namespace GpuRsa.Cpu.Emitted.Spread;

/// <summary>
/// Writes x = x·y/B^Limbs mod N for a <see cref="SpreadForm"/>, with x at Result, y at First and the constants at
/// Second.
/// </summary>
/// <remarks>
/// <para>
/// <b>The product.</b> A vector holds neighbouring columns. Limb j of y adds to each the limb of x that lies j places
/// lower. So limb j is repeated through a vector, and multiplies a <em>run</em> of x: a vector's worth of limbs, from
/// any limb on.
/// </para>
/// <para>
/// <b>The division.</b> Montgomery's quotients would each wait for the one before, and leave the lanes idle. So the low
/// half is <em>folded</em> instead, a <em>stage</em> of up to 24 limbs at a time. A limb t that lies d places below the
/// stage's end is dropped, and t·(1/B^d mod N) is added from that end up, which is the same modulo N. No limb of a
/// stage waits for another.
/// </para>
/// <para>
/// <b>The bound.</b> A limb is at most 1.001·B, and a fold factor at most N. So the last stage adds less than 24.1·B·N
/// to the result. What the earlier ones add is divided by B^8 or more, and is next to nothing. As B^Limbs ≥ 128·B·N,
/// factors below 33·B·N add less than 33²/128 times B·N, which is 8.6·B·N. So the result is again below 33·B·N.
/// </para>
/// </remarks>
internal sealed class SpreadProduct
{
    /// <summary>The vectors of columns that are summed at once. With IFMA each takes two registers.</summary>
    private const int BlockVectors = 11;

    private readonly Listing _code = new();
    private readonly SpreadForm _form;
    private readonly SpreadColumns _columns;
    private readonly bool _isSquare;
    private readonly int _vectors, _places;
    private readonly Value[] _x, _y, _constants;

    /// <summary>Each is made when first needed: 2x, the runs of x, and the carried limbs of the low half.</summary>
    private readonly Value[] _doubled, _runs, _lowLimbs;

    /// <summary>The columns start so many places up, so that the upper half starts a vector.</summary>
    private readonly int _padding;

    /// <summary>The vectors of columns that are being summed.</summary>
    private int _from, _to;

    private SpreadProduct(SpreadForm form, bool isSquare)
    {
        (_form, _isSquare, _vectors, _places) = (form, isSquare, form.Vectors, form.Places);
        _padding = _vectors * _places - form.Limbs;
        _x = _code.Inputs(Pointer.Result, 0, _vectors);
        _y = isSquare ? _x : _code.Inputs(Pointer.First, 0, _vectors);
        _constants = _code.Inputs(Pointer.Second, 0, form.ConstantVectors);
        _doubled = new Value[_vectors];
        _runs = new Value[_places + form.Limbs];
        _lowLimbs = new Value[_vectors];
        _columns = new(_code, form, new Value[2 * _vectors]);
    }

    public static Listing Write(SpreadForm form, bool isSquare)
    {
        SpreadProduct product = new(form, isSquare);
        int blocksInHalf = (form.Vectors + BlockVectors - 1) / BlockVectors;
        for (int block = 0; block < 2 * blocksInHalf; block++)
            product.WriteBlock(block * form.Vectors / blocksInHalf, (block + 1) * form.Vectors / blocksInHalf);
        return product._code;
    }

    /// <summary>
    /// Sums some vectors of columns: the product, the folds of the stages below them, and then those of their own.
    /// </summary>
    private void WriteBlock(int from, int to)
    {
        (_from, _to) = (from, to);
        for (int j = 0; j < _form.Limbs; j++)
            AddLimbProduct(j);
        for (int end = 1; end <= Math.Min(from, _vectors); end++)
            FoldStageEndingAt(end);

        for (int vector = from; vector < to; vector++)
        {
            Value limbs = _columns.Carry(vector);
            if (vector >= _vectors)
            {
                _code.Store(Pointer.Result, vector - _vectors, limbs); // No later column needs these limbs of x.
                continue;
            }
            _lowLimbs[vector] = limbs;
            FoldStageEndingAt(vector + 1);
        }
    }

    /// <summary>
    /// Adds limb j of y times x. In a square, it takes only limb j of x, and the limbs above it twice.
    /// </summary>
    private void AddLimbProduct(int j)
    {
        Value limb = default;
        for (int vector = _from; vector < _to; vector++)
        {
            int first = vector * _places - _padding - j; // The limb of x for this vector's lowest column.
            int lowestWanted = _isSquare ? j : 0;
            if (first >= _form.Limbs || first + _places <= lowestWanted)
                continue;
            if (!limb.Exists)
                limb = Repeat(_y, j);
            Value run = Run(first);
            if (_isSquare && first <= j)
                run = _code.ShiftRightEach(run, _constants[SpreadForm.DiagonalsAt + j - first]);
            _columns.AddProduct(vector, limb, run);
        }
    }

    /// <summary>
    /// Adds to this block's columns the fold of the stage that lies just below a vector, if one ends there. Stages are
    /// counted down from the top of the low half.
    /// </summary>
    private void FoldStageEndingAt(int end)
    {
        int lowest = Math.Max(_from, end);
        int highest = Math.Min(_to, end + _form.ModulusVectors);
        bool endsStage = (_vectors - end) % _form.StageVectors == 0;
        if (!endsStage || lowest >= highest)
            return;
        int firstPlace = Math.Max(_padding, (end - _form.StageVectors) * _places);
        for (int place = firstPlace; place < end * _places; place++)
        {
            Value limb = Repeat(_lowLimbs, place);
            int factor = _form.FoldFactorAt(end * _places - place);
            for (int vector = lowest; vector < highest; vector++)
                _columns.AddProduct(vector, limb, _constants[factor + vector - end]);
        }
    }

    private Value Repeat(Value[] number, int limb) =>
        _code.Broadcast(number[limb / _places], limb % _places * _form.Numbers, _form.Numbers);

    /// <summary>The run from a limb on, which may lie up to a vector below limb 0. Each is made once.</summary>
    private Value Run(int first)
    {
        ref Value run = ref _runs[_places + first];
        if (run.Exists)
            return run;
        int vector = (_places + first) / _places - 1;
        int place = (_places + first) % _places;
        run = place == 0 ? Source(vector) : _code.Align(Source(vector), Source(vector + 1), place * _form.Numbers);
        return run;
    }

    /// <summary>A vector of x, or of 2x for a square. Beyond either end there is no value.</summary>
    private Value Source(int vector)
    {
        if (vector < 0 || vector >= _vectors)
            return default;
        if (_isSquare && !_doubled[vector].Exists)
            _doubled[vector] = _code.Add(_x[vector], _x[vector]);
        return _isSquare ? _doubled[vector] : _x[vector];
    }
}
