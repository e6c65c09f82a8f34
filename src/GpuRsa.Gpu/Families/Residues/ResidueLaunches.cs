namespace GpuRsa.Gpu.Families.Residues;

/// <summary>
/// Writes a <see cref="ResidueShape"/>'s part of a script: what it needs of each modulus, the way in, the
/// exponentiation and the way out.
/// </summary>
internal sealed class ResidueLaunches(ResidueShape shape, ResidueCode code, Script script, Powers powers)
{
    private readonly ResidueLayout _layout = code.Layout;
    private readonly ResidueConstants _constants = code.Layout.Constants;

    private int Places => _constants.Places;

    private int Team => ResidueCode.ChainTeam(shape.Bits);

    private int Halves => powers.Halves;

    private Region Moduli => powers.Modulus.Rows;

    public void Add()
    {
        Region modulusWords = script.TakeKeyRows(2 * Places, Halves);
        Region flaws = script.TakeKeyRows(Places, Halves);
        ModulusArguments building = new(_constants, script.KeyCount, Moduli.ByKey, modulusWords.ByKey, flaws.ByKey);
        script.AddForKeys(code.BuildWords, Places, building, Halves);
        Region toB = shape.OwnMatrix ? BuildMatrices(modulusWords, flaws) : new(_constants.ToB);

        Region ones = EncodeOnes();
        Region bases = EncodeBases();
        Region results = script.TakeRows(Places, Halves);
        Raise(toB, new(modulusWords, bases, ones, powers.Exponent, Start: ones, LastFactor: ones, results));

        DecodeArguments decoding = new(Team, _constants, Moduli, results, powers.Values.Rows, flaws, script.DeclinedAt);
        script.Add(code.Decode, Team, decoding, Halves);
    }

    private Region BuildMatrices(Region modulusWords, Region flaws)
    {
        // No thread reads a matrix past the last, so these large rows have none to spare.
        int words = ExtensionMatrix.Words(_constants.Slots);
        int halfWords = script.KeyCount * words;
        Region matrices = new(script.Take(Halves * halfWords), words, halfWords, modulusWords.Share);
        MatrixArguments arguments = new(
            _constants, script.KeyCount, modulusWords.ByKey, flaws.ByKey, matrices.ByKey,
            LargestTopByte: (uint)(shape.Bounds.Digit >> 24), (uint)shape.Bounds.MostAdded);
        script.AddForKeys(code.BuildMatrix, Places, arguments, Halves);
        return matrices;
    }

    private Region EncodeOnes()
    {
        Region limbs = script.TakeKeyRows(_constants.Limbs, Halves).ByKey;
        Region ones = script.TakeKeyRows(Places, Halves);
        EnterArguments entering = new(Team, _constants, Moduli.ByKey, From: powers.Scale.Plain.ByKey, To: limbs);
        EncodeArguments encoding = new(_constants, script.KeyCount, limbs, ones.ByKey);
        script.AddForKeys(code.Enter, Team, entering, Halves);
        script.AddForKeys(code.Encode, Places, encoding, Halves);
        return ones;
    }

    private Region EncodeBases()
    {
        Region limbs = powers.Values.Rows;
        Region bases = script.TakeRows(Places, Halves);
        script.Add(code.Enter, Team, new EnterArguments(Team, _constants, Moduli, From: limbs, To: limbs), Halves);
        script.Add(code.Encode, Places, new EncodeArguments(_constants, script.Count, limbs, bases), Halves);
        return bases;
    }

    private void Raise(Region toB, ResidueOperands operands)
    {
        int busyThreads = BusyThreads(itemsUnderOneKey: operands.Ones.Share);
        int groups = GroupsOf(busyThreads);
        ResidueRows rows = TakeRows(groups * busyThreads);
        Preloads preloads = Preloads(operands.Ones, toB);

        // The threads of a group that streams wait for each other, so none of its warpgroups may be idle.
        int count = _layout.Streams ? groups * _layout.Items : script.Count;

        // A launch that continues another builds its table anew, since shared memory does not last.
        int windows = WindowedPower.Windows(powers.ExponentBits, rows.Window);
        int mostWindows = shape.WindowsInLaunch(script.Card, rows.Window);
        for (int left = windows; left > 0; left -= mostWindows)
        {
            if (left <= mostWindows)
                operands = operands with { LastFactor = new(_constants.LastFactor) };
            int topSquarings = left == windows ? 0 : rows.Window;
            WindowRange range = new(Top: left - 1, Count: Math.Min(left, mostWindows), topSquarings);
            ResiduePowerArguments arguments = new(count, busyThreads, preloads, operands, rows, range);
            script.Add(new(code.Power, groups, Halves, arguments));
            operands = operands with { Start = operands.Powers };
        }
    }

    private Preloads Preloads(Region ones, Region toB)
    {
        int matrixWords = _layout.Streams ? 0 : _layout.MatrixWords;
        return new(
            Reducers: new(From: new(_constants.Reducers), To: 0, _constants.ReducerWords),
            One: new(From: ones, _layout.OneAt, _layout.OneWords),
            ToA: new(From: new(ResidueConstants.ToA), _layout.MatricesAt, matrixWords),
            ToB: new(From: toB, _layout.MatricesAt + matrixWords, matrixWords));
    }

    private ResidueRows TakeRows(int threads)
    {
        int farWords = Script.RoundUp(threads, ResidueLayout.Interleaved) * _layout.FarRows * _layout.RowWords;
        Region far = new(script.Take(Halves * farWords), HalfPitch: farWords);
        return new(
            _layout.Tuning.Window, _layout.TableRow, _layout.NearRows, _layout.FarRows, _layout.NearAt,
            _layout.SharedWords, far);
    }

    /// <summary>
    /// A small batch spreads over the card: it takes the fewest warpgroups with which one group on each multiprocessor
    /// will do.
    /// </summary>
    private int BusyThreads(int itemsUnderOneKey)
    {
        if (_layout.Streams)
            return _layout.Threads;
        for (int threads = ResidueLayout.Warpgroup; threads < _layout.Threads; threads += ResidueLayout.Warpgroup)
        {
            bool groupHasOneKey = script.KeyCount == 1 || itemsUnderOneKey % (threads / 2) == 0;
            bool fitsCard = Halves * GroupsOf(threads) <= script.Card.Multiprocessors;
            if (fitsCard && (groupHasOneKey || !shape.OwnMatrix))
                return threads;
        }
        return _layout.Threads;
    }

    private int GroupsOf(int busyThreads) => (2 * script.Count + busyThreads - 1) / busyThreads;
}
