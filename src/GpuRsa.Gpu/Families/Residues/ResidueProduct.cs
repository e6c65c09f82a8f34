using GpuRsa.Gpu.Ptx;

namespace GpuRsa.Gpu.Families.Residues;

/// <summary>The two sets of primes, in the order that their matrices, reducers and modulus words lie in.</summary>
internal enum Base
{
    A,
    B,
}

/// <summary>Montgomery's product xy/M modulo N in base B, as one thread's straight run of instructions.</summary>
/// <remarks>
/// docs/residues.md derives the four steps, and <see cref="ResidueBounds"/> follows the size of every word through
/// them.
/// <list type="number">
/// <item>A matrix takes x and y to base A.</item>
/// <item>There each prime alone finds its digit of the quotient q, which makes xy + qN a multiple of M.</item>
/// <item>A second matrix takes q to base B.</item>
/// <item>There each prime alone finds (xy + qN)/M.</item>
/// </list>
/// A thread has too few registers to finish one step before it starts the next. So a matrix product hands each word of
/// its result to a function, which does the next step for that word at once.
/// </remarks>
/// <param name="machine">What computes.</param>
/// <param name="memory">The thread's.</param>
internal sealed class ResidueProduct(Machine machine, ThreadMemory memory)
{
    /// <summary>A quad holds two numbers, whose words alternate in a row.</summary>
    private const int Items = 2;

    private readonly ResidueLayout _layout = memory.Layout;

    /// <summary>
    /// Makes a word of a matrix product's result from two sums: low, of the lower 16 bits of the entries, and high, of
    /// the upper.
    /// </summary>
    private delegate Word Finish(Place place, Word low, Word high);

    public Word[] Square(Word[] x)
    {
        Word Digit(Place place, Word u) => place.Prime.Multiply(u, OverModulus(place, u));
        Word[] digits = ToA(x, next: Base.B, usesModulus: true, Digit);
        return ToB(digits, x, y: i => x[i]);
    }

    public Word[] Multiply(Word[] x, Word[] y)
    {
        // A shape that streams has no registers for both factors, so the one that is not in use is parked in memory.
        if (_layout.Streams)
            memory.Park(x);
        Word[] other = ToA(y, next: Base.A, usesModulus: true, OverModulus);
        if (_layout.Streams)
            x = memory.SwapWithParked(y);

        Word Digit(Place place, Word u) => place.Prime.Multiply(u, other[place.Index]);
        Word[] digits = ToA(x, next: Base.B, usesModulus: false, Digit);

        Word[]?[] fetched = new Word[_layout.Slots][];
        Word ParkedY(int i)
        {
            Word[] slot = fetched[i / Items] ??= memory.LoadParked(i / Items);
            return slot[i % Items];
        }
        return ToB(digits, x, y: _layout.Streams ? ParkedY : i => y[i]);
    }

    /// <summary>Step 1: finds u = −x/P in base A, and hands each word to <paramref name="use"/>.</summary>
    private Word[] ToA(Word[] x, Base next, bool usesModulus, Func<Place, Word, Word> use)
    {
        Word[] alpha = new Word[Items];
        return Extend(x, Base.A, next, usesModulus, (place, low, high) =>
        {
            // The quad's very first place holds the sum of the fractions, whose whole part every place needs.
            Word upper = Upper(low, high);
            if (place.Index < Items)
            {
                Word wholePart = machine.ShiftRight(upper, ResidueSystem.FractionBits - 16);
                alpha[place.Index] = machine.Shuffle(wholePart, memory.FirstLane);
            }
            Word corrected = machine.Add(upper, alpha[place.Index % Items]);
            return use(place, place.Prime.Fold(low, corrected));
        });
    }

    /// <summary>Brings in step 2's factor c/N, unless the matrix to B has it.</summary>
    private Word OverModulus(Place place, Word u) => _layout.OwnMatrix ? u : place.Prime.Multiply(u, place.ModulusWord);

    /// <summary>Steps 3 and 4: takes the quotient q to base B, and finds (xy + qN)/M there.</summary>
    private Word[] ToB(Word[] digits, Word[] x, Func<int, Word> y) =>
        Extend(digits, Base.B, next: Base.A, usesModulus: true, (place, low, high) =>
        {
            (Reducer p, int i) = (place.Prime, place.Index);

            // A modulus's own matrix has N built in, and gives the two halves of a 64-bit number.
            Word quotientTimesN = _layout.OwnMatrix
                ? machine.Join(low, high)
                : machine.MultiplyWide(p.Fold(low, Upper(low, high)), place.ModulusWord);
            Word product = machine.MultiplyWide(x[i], y(i));
            Word result = p.Reduce(machine.Add64(product, quotientTimesN));
            return ResidueBounds.Trims(_layout.Bits) ? p.Trim(result) : result;
        });

    /// <summary>The whole part of low/2^16 + high. <see cref="Reducer.Fold"/> adds the rest.</summary>
    private Word Upper(Word low, Word high) => machine.Add(high, machine.ShiftRight(low, 16));

    /// <summary>Multiplies a row's bytes by the matrix to a base, a strip of its columns at a time.</summary>
    /// <param name="row">The words that go in.</param>
    /// <param name="to">The base that the matrix leads to.</param>
    /// <param name="next">That of the next matrix, whose first strip a shape that streams sends for early.</param>
    /// <param name="usesModulus">Whether <paramref name="finish"/> reads the modulus words.</param>
    /// <param name="finish">Makes each word of the result.</param>
    private Word[] Extend(Word[] row, Base to, Base next, bool usesModulus, Finish finish)
    {
        const int sumsInSlot = 4 * Items;
        bool loadsModulus = usesModulus && !_layout.OwnMatrix;
        List<Word> result = [];
        for (int strip = 0; strip < _layout.Tuning.Strips; strip++)
        {
            int first = _layout.FirstSlot(strip);
            int[] slots = [.. Enumerable.Range(first, _layout.FirstSlot(strip + 1) - first)];
            ByteMatrix matrix = memory.Strip(to, strip, next);

            // These are asked for first, so that they arrive while the tensor cores work.
            Word[][] modulusWords =
                Array.ConvertAll(slots, slot => loadsModulus ? memory.LoadModulusWords(to, slot) : new Word[Items]);
            Word[][] sums = [.. matrix.Multiply(machine, row).Chunk(sumsInSlot)];
            foreach ((int n, int slot) in slots.Index())
            {
                // Each byte of the entries has a sum. Joined in pairs, they are both items' low, and then their high.
                Reducer prime = LoadReducer(to, slot);
                Word[] joined = [.. sums[n].Chunk(2).Select(pair => machine.MultiplyAddLow(pair[1], 256, pair[0]))];
                for (int item = 0; item < Items; item++)
                {
                    Place place = new(Items * slot + item, prime, modulusWords[n][item]);
                    result.Add(finish(place, low: joined[item], high: joined[Items + item]));
                }
            }

            // Left alone, ptxas delays this work past the next matrix product, and runs out of registers for the sums.
            machine.KeepOrder();
        }
        return [.. result];
    }

    private Reducer LoadReducer(Base of, int slot)
    {
        Word[] words = memory.LoadReducer(of, slot);
        return of == Base.B && _layout.OwnMatrix
            ? new PlainReducer(machine, words[0], words[1])
            : new FriendlyReducer(machine, words[0], words[1]);
    }

    /// <summary>One word of a row: its index, its prime, and the modulus's word for that prime.</summary>
    private readonly record struct Place(int Index, Reducer Prime, Word ModulusWord);
}
