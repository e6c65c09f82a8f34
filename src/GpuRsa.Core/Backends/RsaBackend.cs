using GpuRsa.Keys;

namespace GpuRsa.Backends;

/// <summary>
/// The seam between RSA and arithmetic. A back end is thread-safe and knows nothing of padding or files.
/// Each call returns, or throws, only once it has stopped touching its job. The caller holds a lease on the
/// private key, and does not dispose of the back end during a call.
/// </summary>
internal abstract class RsaBackend : IDisposable
{
    /// <summary>What computes, for people to read.</summary>
    public abstract string Description { get; }

    /// <summary>How many host threads work that goes with a batch, such as hashing or sieving, may use.</summary>
    public abstract int Threads { get; }

    /// <summary>x^e mod n, for rows as long as the modulus and below it. The rows are secret.</summary>
    public abstract void ApplyPublic(RsaPublicKey key, IRowJob job, CancellationToken cancellation);

    /// <summary>x^d mod n by the CRT, for the same rows. Each result is raised to e and compared with its input.</summary>
    public abstract void ApplyPrivate(PrivateNumbers key, IRowJob job, CancellationToken cancellation);

    /// <summary>base^exponent mod modulus, fully reduced, with 0^0 = 1.</summary>
    public abstract void ModPow(PowerShape shape, IRowJob job, CancellationToken cancellation);

    /// <summary>Wipes every table and buffer.</summary>
    public abstract void Dispose();
}
