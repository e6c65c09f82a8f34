using GpuRsa.Buffers;
using GpuRsa.Keys;

namespace GpuRsa.Backends;

/// <summary>A key as one operation uses it. Two are equal when they come from the same key object.</summary>
/// <param name="Public">The public half.</param>
/// <param name="Secret">The private half for a private operation, or else null.</param>
internal readonly record struct WorkKey(RsaPublicKey Public, PrivateNumbers? Secret)
{
    /// <summary>Where back ends keep what they have worked out from it.</summary>
    public TableShelf Tables => Secret?.Tables ?? Public.Tables;

    public SizeClass Size => Secret is null
        ? new(WorkKind.Public, Public.KeySize, PrimeBits: 0, ExponentBound)
        : new(WorkKind.Private, Public.KeySize, Secret.PrimeBits, ExponentBound);

    /// <summary>
    /// The bits of the public exponent, rounded up to 17, 64 or 256. A batch costs as much as its longest exponent. So
    /// the usual 3 and 65537 share a batch, and a rare long exponent does not slow them.
    /// </summary>
    private int ExponentBound => Public.ExponentBytes switch
    {
        { Length: < 3 } or [1, _, _] => 17, // Below 2^17: two bytes, and at most a 1 above them.
        { Length: <= 8 } => 64,
        _ => 256,
    };

    /// <summary>Keeps the private half from being wiped. A public key needs no lease, and gets an empty one.</summary>
    /// <exception cref="ObjectDisposedException">The key was disposed of.</exception>
    public Lifetime.Lease Lease() => Secret?.Lifetime.Enter() ?? default;

    public static implicit operator WorkKey(RsaPublicKey key) => new(key, null);

    public static implicit operator WorkKey(PrivateNumbers key) => new(key.PublicKey, key);
}
