using System.Numerics;
using System.Security.Cryptography;
using GpuRsa.Engine.Powers;

namespace GpuRsa;

public sealed partial class RsaEngine
{
    /// <summary>Raises each base to one exponent, modulo one odd modulus. A base may exceed the modulus.</summary>
    /// <exception cref="ArgumentException">
    /// The modulus is even, or a number is negative or longer than 16384 bits.
    /// </exception>
    public BigInteger[] ModPow(
        IReadOnlyList<BigInteger> bases, BigInteger exponent, BigInteger modulus,
        CancellationToken cancellationToken = default) =>
        ModPow(bases, [exponent], [modulus], cancellationToken);

    /// <summary>
    /// Computes base^exponent mod modulus for each item. Each list has a number for every item, or one that all items
    /// share. Sizes may be mixed, and a base may exceed its modulus.
    /// </summary>
    /// <remarks>
    /// <see cref="BigInteger"/> is neither wiped nor constant in time. Keep secrets in the span form.
    /// </remarks>
    /// <exception cref="ArgumentException">
    /// A modulus is even, a number is negative or longer than 16384 bits, or the counts differ.
    /// </exception>
    public BigInteger[] ModPow(
        IReadOnlyList<BigInteger> bases, IReadOnlyList<BigInteger> exponents, IReadOnlyList<BigInteger> moduli,
        CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(bases);
        ArgumentNullException.ThrowIfNull(exponents);
        ArgumentNullException.ThrowIfNull(moduli);
        BigIntegerPowers powers = new([.. bases], [.. exponents], [.. moduli]);
        using Lifetime.Lease lease = Lifetime.Enter();
        PowerJob.RunAll(Backend, powers, cancellationToken);
        return powers.Results;
    }

    /// <summary>
    /// Computes base^exponent mod modulus for each item, and allocates nothing for it on the managed heap. Each input
    /// holds big-endian numbers end to end: one for every item, or one that all items share. Only their lengths can
    /// affect timing.
    /// </summary>
    /// <param name="bases">A base may exceed its modulus.</param>
    /// <param name="exponents">Leading zeros cost as much as other bytes.</param>
    /// <param name="moduli">Odd numbers. Leading zeros cost nothing, so sizes may be mixed.</param>
    /// <param name="destination">
    /// A result for every item. It is either the same memory as the bases, or apart from every input.
    /// </param>
    /// <param name="exponentLength">The bytes in an exponent: 1 to 2048.</param>
    /// <param name="modulusLength">The bytes in a base, a modulus and a result: 1 to 2048.</param>
    /// <param name="cancellationToken">Stops the call, which then leaves zeros.</param>
    /// <exception cref="ArgumentException">
    /// A modulus is even, or the lengths do not agree. The destination is untouched.
    /// </exception>
    public unsafe void ModPow(
        ReadOnlySpan<byte> bases, ReadOnlySpan<byte> exponents, ReadOnlySpan<byte> moduli, Span<byte> destination,
        int exponentLength, int modulusLength, CancellationToken cancellationToken = default)
    {
        int count = IPowers.CountOf(
            CountNumbers(bases, modulusLength, nameof(bases), nameof(modulusLength)),
            CountNumbers(exponents, exponentLength, nameof(exponents), nameof(exponentLength)),
            CountNumbers(moduli, modulusLength, nameof(moduli), nameof(modulusLength)));
        long needed = (long)count * modulusLength;
        if (destination.Length != needed)
            throw new ArgumentException(
                $"The destination has {destination.Length} bytes, but {count} results take {needed}.",
                nameof(destination));
        bool overlapsBasesInPart = bases.Overlaps(destination) && bases != destination;
        if (overlapsBasesInPart || exponents.Overlaps(destination) || moduli.Overlaps(destination))
            throw new ArgumentException(
                "The destination must be the bases themselves, or apart from every input.", nameof(destination));

        using Lifetime.Lease lease = Lifetime.Enter();
        fixed (byte* b = bases, e = exponents, m = moduli, d = destination)
        {
            SpanPowers powers = new(
                bases: new(b, bases.Length),
                exponents: new(e, exponents.Length),
                moduli: new(m, moduli.Length),
                results: new(d, destination.Length),
                modulusLength,
                exponentLength);
            try
            {
                PowerJob.RunAll(Backend, powers, cancellationToken);
            }
            catch (Exception failure) when (failure is not ArgumentException)
            {
                CryptographicOperations.ZeroMemory(destination);
                throw;
            }
        }
    }

    private static int CountNumbers(ReadOnlySpan<byte> numbers, int length, string name, string lengthName)
    {
        ArgumentOutOfRangeException.ThrowIfNegativeOrZero(length, lengthName);
        ArgumentOutOfRangeException.ThrowIfGreaterThan(length, IPowers.MaxBits / 8, lengthName);
        return numbers.Length % length == 0
            ? numbers.Length / length
            : throw new ArgumentException(
                $"{numbers.Length} bytes are not a whole number of {length}-byte {name}.", name);
    }
}
