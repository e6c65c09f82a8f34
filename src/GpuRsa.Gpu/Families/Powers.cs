namespace GpuRsa.Gpu.Families;

/// <summary>A chunk's secret exponentiations, as a family gets them. Every number is in 32-bit limbs.</summary>
/// <param name="Values">
/// A row for each item. It holds the base times 2^<see cref="Shape.RadixBits"/>, fully reduced. It is to hold the plain
/// power, below twice the modulus. Every limb of the row is read, and it has at least as many as the modulus.
/// </param>
/// <param name="Modulus">A row for each key: an odd number. Carry chains of this length have the radix R.</param>
/// <param name="Scale">For each key, 2^<see cref="Shape.RadixBits"/> times 1, R and R², as long as the modulus.</param>
/// <param name="Exponent">A row for each key, of <see cref="ExponentWords"/>.</param>
/// <param name="ExponentBits">No exponent is longer.</param>
/// <param name="Halves">2 when p and q go side by side, as the grid's second dimension.</param>
internal sealed record Powers(
    Packing Values, Packing Modulus, Scale Scale, Region Exponent, int ExponentBits, int Halves)
{
    /// <summary>
    /// The last window may reach past the exponent, and is read from two words at once. Zeros fill them.
    /// </summary>
    public static int ExponentWords(int bits) => Script.RoundUp((bits + 31) / 32 + 2, 4);

    /// <summary>
    /// Rows of so many limbs for the values, the modulus and <see cref="Scale.Plain"/>: these, if they will do, and
    /// else copies. <see cref="TakeBack"/> must follow.
    /// </summary>
    public Powers InLimbs(Script script, int limbs, int limbBits = 32)
    {
        if (limbBits == 32 && limbs <= Modulus.Limbs)
            return this;
        int wordsInLimb = (limbBits + 31) / 32;
        int pitch = Script.RoundUp(limbs * wordsInLimb, 4);
        Packing values = new(script.TakeRows(pitch, Halves), limbs, limbBits);
        Packing modulus = values with { Rows = script.TakeKeyRows(pitch, Halves) };
        Packing one = values with { Rows = script.TakeKeyRows(pitch, Halves) };
        script.Repack(Values, values, Halves);
        script.RepackKeys(Modulus, modulus, Halves);
        script.RepackKeys(Modulus with { Rows = Scale.Plain }, one, Halves);
        return this with { Values = values, Modulus = modulus, Scale = Scale with { Plain = one.Rows } };
    }

    /// <summary>Brings the results back from what <see cref="InLimbs"/> gave.</summary>
    public void TakeBack(Script script, Powers converted)
    {
        if (converted.Values != Values)
            script.Repack(converted.Values, Values, Halves);
    }
}

/// <summary>A power of two modulo each key's modulus, and the same times R and R².</summary>
internal readonly record struct Scale(Region Plain, Region TimesR, Region TimesRSquared);
