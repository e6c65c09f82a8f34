namespace GpuRsa.Gpu.Families.Residues;

/// <summary>
/// The numbers of an exponentiation. All but the modulus words and the exponents are in base B, times M.
/// </summary>
/// <param name="ModulusWords">See <see cref="ModulusArguments.Words"/>.</param>
/// <param name="Bases">What is raised.</param>
/// <param name="Ones">The number 1.</param>
/// <param name="Exponents">In 32-bit limbs, with zeros up to a word past the last window.</param>
/// <param name="Start">The power so far: at first the ones.</param>
/// <param name="LastFactor">
/// Multiplies the power at the end. It is the ones, but in the last launch <see cref="ResidueConstants.LastFactor"/>.
/// </param>
/// <param name="Powers">Gets the result.</param>
internal readonly record struct ResidueOperands(
    Region ModulusWords, Region Bases, Region Ones, Region Exponents, Region Start, Region LastFactor, Region Powers);

/// <summary>Words that a group copies from the buffer to shared memory before it starts.</summary>
internal readonly record struct Preload(Region From, int To, int Words);

/// <summary>
/// What a shape does not keep in shared memory, such as a matrix that is streamed, has no words here.
/// </summary>
internal readonly record struct Preloads(Preload Reducers, Preload One, Preload ToA, Preload ToB);

/// <summary>
/// The numbers of a <see cref="ResidueLayout"/> that the kernel's own loops need, and where the far rows start.
/// </summary>
internal readonly record struct ResidueRows(
    int Window, int TableRow, int NearRows, int FarRows, int NearAt, int SharedWords, Region Far);

/// <summary>The windows that one launch takes, counted down. A long exponentiation is cut into several.</summary>
/// <param name="Top">The first of them.</param>
/// <param name="Count">How many they are.</param>
/// <param name="TopSquarings">
/// Those before the first. None if it starts the exponent, since the power is then 1.
/// </param>
internal readonly record struct WindowRange(int Top, int Count, int TopSquarings);

/// <param name="Count">How many items there are.</param>
/// <param name="BusyThreads">
/// How many of a group's threads take items: whole warpgroups, and fewer than all in a small batch.
/// </param>
/// <param name="Preloads">What shared memory starts with.</param>
/// <param name="Operands">The numbers.</param>
/// <param name="Rows">Where threads keep things.</param>
/// <param name="Windows">The part of the exponent.</param>
internal readonly record struct ResiduePowerArguments(
    int Count, int BusyThreads, Preloads Preloads, ResidueOperands Operands, ResidueRows Rows, WindowRange Windows);
