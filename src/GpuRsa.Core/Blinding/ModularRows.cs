using System.Numerics;
using System.Security.Cryptography;
using GpuRsa.Arithmetic;
using GpuRsa.Buffers;
using GpuRsa.Cpu;
using GpuRsa.Cpu.Emitted.Machine;
using GpuRsa.Cpu.Lanes;
using GpuRsa.Keys;

namespace GpuRsa.Blinding;

/// <summary>
/// Arithmetic modulo a public key's n, on rows that each hold a big-endian number below it. One thread may use it.
/// May leak: how many rows there are, never a value.
/// </summary>
internal sealed class ModularRows : IDisposable
{
    private readonly Arena _memory = new();
    private readonly RsaPublicKey _key;
    private readonly Moduli _modulus;
    private readonly Montgomery _montgomery;
    private readonly Digits _x, _y;

    public ModularRows(RsaPublicKey key)
    {
        LaneKind kind = CpuPlan.KindForFullLanes(key.KeySize);
        (_key, _montgomery) = (key, new(kind, key.KeySize, Digits.Lanes, _memory));
        _modulus = _montgomery.NewModuli();
        for (int lane = 0; lane < Digits.Lanes; lane++)
            _modulus.Values.Load(lane, key.ModulusBytes);
        _montgomery.Prepare(_modulus, key.KeySize);
        (_x, _y) = (_montgomery.NewDigits(), _montgomery.NewDigits());
    }

    /// <summary>
    /// Fills each row with a number drawn uniformly from 1 to n − 1. Candidates have as many bits as n, and those out
    /// of range are dropped, since reducing them would make small numbers likelier.
    /// </summary>
    public static void Draw(RsaPublicKey key, Rows rows)
    {
        byte topBits = (byte)(0xff >> (8 * key.BlockSize - key.KeySize));
        for (int filled = 0; filled < rows.Count;)
        {
            using Scratch candidates = Scratch.Random(rows.Count - filled, rows.Width);
            for (int i = 0; i < candidates.Rows.Count; i++)
            {
                Span<byte> candidate = candidates.Rows[i];
                candidate[0] &= topBits;
                Mask isInRange = SecretBytes.Less(candidate, key.ModulusBytes) & ~SecretBytes.IsZero(candidate);
                if (isInRange.IsSetVarTime()) // That one candidate was dropped says nothing of those that are kept.
                    candidate.CopyTo(rows[filled++]);
            }
        }
    }

    /// <summary>x = x·y mod n, row by row.</summary>
    public void Multiply(Rows x, Rows y)
    {
        using VectorGuard.Scope guard = VectorGuard.Enter();
        for (int first = 0; first < x.Count; first += Digits.Lanes)
        {
            int lanes = Math.Min(Digits.Lanes, x.Count - first);
            for (int lane = 0; lane < Digits.Lanes; lane++)
            {
                _x.Load(lane, lane < lanes ? x[first + lane] : []);
                _y.Load(lane, lane < lanes ? y[first + lane] : []);
            }
            Moduli n = _modulus.First(lanes);
            _montgomery.Multiply(_x, _y, n);
            _montgomery.Multiply(_x, n.RSquared, n);
            for (int lane = 0; lane < lanes; lane++)
                _x.Store(lane, x[first + lane]);
        }
    }

    /// <summary>
    /// x = 1/x mod n, row by row. An inversion costs far more than a product, so the rows share one. They are
    /// multiplied in pairs, the half as many products are inverted in the same way, and then 1/a = b · 1/(ab) and
    /// 1/b = a · 1/(ab). That comes to three products for each row.
    /// </summary>
    /// <exception cref="CryptographicException">A row shares a factor with n.</exception>
    public void Invert(Rows x)
    {
        if (x.Count == 1)
        {
            InvertOne(x);
            return;
        }

        // The first half pairs with the last. An odd row in the middle has no partner, and is its own product.
        int pairs = x.Count / 2, productCount = x.Count - pairs;
        Rows a = x.Slice(0, pairs), b = x.Slice(productCount, pairs);
        using Scratch products = new(productCount, x.Width);
        x.Slice(0, productCount).CopyTo(products.Rows);
        Multiply(products.Rows.Slice(0, pairs), b);
        Invert(products.Rows);

        using Scratch savedA = new(pairs, x.Width);
        a.CopyTo(savedA.Rows);
        products.Rows.CopyTo(x); // Each a is now 1/(ab), and the middle row is done.
        Multiply(a, b);
        savedA.Rows.CopyTo(b);
        Multiply(b, products.Rows);
    }

    public void Dispose() => _memory.Dispose();

    /// <summary>
    /// Euclid's algorithm takes a time that depends on its input. So it is given x·s for a fresh random s, which is
    /// uniform whatever x is, and so no secret. Then 1/x = s · 1/(x·s).
    /// </summary>
    private void InvertOne(Rows x)
    {
        using Scratch disguise = new(1, x.Width);
        Draw(_key, disguise.Rows);
        Multiply(x, disguise.Rows);
        BigInteger disguised = new(x[0], isUnsigned: true, isBigEndian: true);
        if (!BigInteger.GreatestCommonDivisor(disguised, _key.Modulus).IsOne)
        {
            throw new CryptographicException(
                "The signer's modulus has a small factor, so it is no true RSA key and could not hide the messages.");
        }
        BigInteger inverse = KeyAlgebra.InverseVarTime(disguised, _key.Modulus);
        int length = inverse.GetByteCount(isUnsigned: true);
        x[0].Clear();
        inverse.TryWriteBytes(x[0][^length..], out _, isUnsigned: true, isBigEndian: true);
        Multiply(x, disguise.Rows);
    }
}
