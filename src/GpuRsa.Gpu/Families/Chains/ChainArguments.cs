namespace GpuRsa.Gpu.Families.Chains;

// In each of these, Team is the number of threads that hold one number, and R is 2 to the number of bits that they
// hold.
//
// ILGPU tells structs apart by their fields' types alone. If a kernel's arguments were as many 32-bit words as its
// register row, it would keep that row in local memory, which we cannot wipe. So the short ones have a 16-bit field.

/// <summary>Result = (A·AFactor + B·BFactor)/R. The factors are below the modulus.</summary>
internal readonly record struct MixArguments(
    int Team, Region Modulus, Region A, Region AFactor, Region B, Region BFactor, Region Result);

/// <summary>Result is the number that is ModP modulo p and ModQ modulo q. Both are below the modulus, n.</summary>
internal readonly record struct RecombineArguments(
    int Team, Region Modulus, Region ModP, Region ModQ, Region Weight, Region Result);

/// <summary>Each value is below twice its modulus, and is replaced by its remainder.</summary>
internal readonly record struct ReduceArguments(short Team, Region Modulus, Region Values);

/// <param name="Team">Threads for each item.</param>
/// <param name="Modulus">n.</param>
/// <param name="R">R mod n.</param>
/// <param name="RSquared">R² mod n.</param>
/// <param name="Exponent">e: odd, and at least 3.</param>
/// <param name="ExponentBits">No e is longer.</param>
/// <param name="Values">Each is replaced by its power, unless there are verdicts.</param>
/// <param name="Expected">With verdicts, a value is kept when its power is this, and is wiped otherwise.</param>
/// <param name="Verdicts">Where a byte for each item starts, counted in bytes; or <see cref="NoVerdicts"/>.</param>
internal readonly record struct PublicArguments(
    int Team, Region Modulus, Region R, Region RSquared, Region Exponent, int ExponentBits,
    Region Values, Region Expected, int Verdicts)
{
    public const int NoVerdicts = -1;
}

/// <param name="Team">Threads for each key.</param>
/// <param name="Modulus">Odd.</param>
/// <param name="MinModulusBits">No modulus is shorter.</param>
/// <param name="Bits">The power of two that is wanted.</param>
/// <param name="Results">Zeros so far. Gets 2^Bits·R², and after it 2^Bits·R, and so on.</param>
/// <param name="Count">How many results a key gets.</param>
internal readonly record struct ScaleArguments(
    int Team, Region Modulus, int MinModulusBits, int Bits, Region Results, short Count);

/// <param name="Team">Threads for each key.</param>
/// <param name="Modulus">n.</param>
/// <param name="RSquared">R² mod n.</param>
/// <param name="Q">The second prime, as long as n.</param>
/// <param name="InverseQ">1/q mod p, as long as n.</param>
/// <param name="Weight">Gets the weight.</param>
internal readonly record struct WeightArguments(
    int Team, Region Modulus, Region RSquared, Region Q, Region InverseQ, Region Weight);
