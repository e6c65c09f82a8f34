namespace GpuRsa.Cpu.Lanes.Tiled;

/// <summary>
/// The column sums of a long multiplication that are being worked on, held in registers, for one vector of lanes.
/// A tile is <see cref="Tile"/> neighbouring limbs, and the product of two tiles spans 2·Tile − 1 columns.
/// The lowest <see cref="Tile"/> of those are finished together, and the rest then move down to take their place.
/// No member may branch on a value or take an address from one.
/// </summary>
/// <typeparam name="TLimb">One balanced digit of each lane.</typeparam>
/// <typeparam name="TConstants">What carrying and reducing need.</typeparam>
internal unsafe interface IColumns<TLimb, TConstants> where TLimb : unmanaged where TConstants : unmanaged
{
    /// <summary>The lanes in one vector: a divisor of <see cref="Digits.Lanes"/>.</summary>
    static abstract int Width { get; }

    static abstract int Tile { get; }

    /// <summary>
    /// Whether a column can take this many products of limbs this wide, and its carry, and lose nothing.
    /// </summary>
    static abstract bool Holds(int products, int limbBits);

    /// <param name="limbBits">The width of a limb.</param>
    /// <param name="inverses">−1/N mod 2^limbBits, in the low bits of each lane.</param>
    static abstract TConstants Prepare(int limbBits, long* inverses);

    static abstract TLimb ToLimb(long* digits);

    static abstract void ToDigits(TLimb* limb, long* digits);

    static abstract void Double(TLimb* limb, TLimb* twice);

    /// <summary>Adds the product of two tiles.</summary>
    void AddProduct(TLimb* x, TLimb* y);

    /// <summary>Adds the square of a tile, given its double too.</summary>
    void AddSquare(TLimb* x, TLimb* twice);

    /// <summary>
    /// Takes Montgomery's step for each of the lowest columns. That finds the tile of the quotient whose product with
    /// the modulus's lowest tile clears them.
    /// </summary>
    void Reduce(TLimb* quotient, TLimb* modulus, TConstants* constants);

    /// <summary>Adds, after <see cref="Advance"/>, the part of that product that lay beyond those columns.</summary>
    void AddOverhang(TLimb* quotient, TLimb* modulus);

    /// <summary>Writes the lowest columns out as a tile of balanced limbs.</summary>
    void WriteLimbs(TLimb* result, TConstants* constants);

    /// <summary>Drops the lowest columns, once they have been cleared or written out.</summary>
    void Advance();
}
