using System.Security.Cryptography;
using GpuRsa.Buffers;

namespace GpuRsa.Keys;

/// <summary>
/// What a back end needs of a private key. Every number is big-endian, and all but d are <see cref="PrimeLength"/>
/// bytes long. They may be read only under a lease on <see cref="Lifetime"/>. Either prime may be the larger.
/// </summary>
internal sealed class PrivateNumbers
{
    /// <summary>The five numbers of a prime's length, and then d. It is pinned, as a move would leave a copy.</summary>
    private readonly byte[] _bytes;

    /// <param name="publicKey">The key's public half.</param>
    /// <param name="parameters">Already validated. The caller wipes them.</param>
    /// <param name="primeBits">The length of the longer prime.</param>
    public PrivateNumbers(RsaPublicKey publicKey, RSAParameters parameters, int primeBits)
    {
        (PublicKey, PrimeBits) = (publicKey, primeBits);
        _bytes = GC.AllocateArray<byte>(5 * PrimeLength + publicKey.BlockSize, pinned: true);
        Store(parameters.P, Number(0));
        Store(parameters.Q, Number(1));
        Store(parameters.DP, Number(2));
        Store(parameters.DQ, Number(3));
        Store(parameters.InverseQ, Number(4));
        Store(parameters.D, _bytes.AsSpan(5 * PrimeLength));
        Lifetime = new(nameof(RsaPrivateKey), Wipe);
    }

    /// <summary>What engines have worked out from the numbers. It is wiped with them.</summary>
    public TableShelf Tables { get; } = new();

    public Lifetime Lifetime { get; }
    public RsaPublicKey PublicKey { get; }

    /// <summary>The length of the longer prime, which is treated as public.</summary>
    public int PrimeBits { get; }
    public int PrimeLength => (PrimeBits + 7) / 8;

    public ReadOnlySpan<byte> P => Number(0);
    public ReadOnlySpan<byte> Q => Number(1);
    public ReadOnlySpan<byte> DP => Number(2);
    public ReadOnlySpan<byte> DQ => Number(3);

    /// <summary>1/q mod p.</summary>
    public ReadOnlySpan<byte> InverseQ => Number(4);

    /// <summary>As long as the modulus.</summary>
    public ReadOnlySpan<byte> D => _bytes.AsSpan(5 * PrimeLength);

    private static void Store(ReadOnlySpan<byte> number, Span<byte> zeroed)
    {
        ReadOnlySpan<byte> digits = number.TrimStart((byte)0);
        digits.CopyTo(zeroed[^digits.Length..]);
    }

    private Span<byte> Number(int index) => _bytes.AsSpan(index * PrimeLength, PrimeLength);

    private void Wipe()
    {
        CryptographicOperations.ZeroMemory(_bytes);
        Tables.Wipe();
    }
}
