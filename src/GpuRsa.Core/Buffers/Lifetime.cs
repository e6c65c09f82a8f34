namespace GpuRsa;

/// <summary>
/// Puts off wiping a shared secret until the calls that use it have ended, so that disposal from
/// another thread never turns into a wrong result.
/// </summary>
internal sealed class Lifetime(string owner, Action wipe)
{
    private const int Ended = 1, OneLease = 2;
    private int _state;

    public bool HasEnded => (Volatile.Read(ref _state) & Ended) != 0;

    /// <exception cref="ObjectDisposedException"><see cref="End"/> came first.</exception>
    public Lease Enter() => TryEnter(out Lease lease) ? lease : throw new ObjectDisposedException(owner);

    public bool TryEnter(out Lease lease)
    {
        lease = new(this);
        for (int seen = Volatile.Read(ref _state); (seen & Ended) == 0; seen = Volatile.Read(ref _state))
        {
            if (Interlocked.CompareExchange(ref _state, seen + OneLease, seen) == seen)
                return true;
        }
        lease = default;
        return false;
    }

    /// <summary>Refuses new leases. The wipe runs once: now, or when the last lease is returned.</summary>
    public void End()
    {
        if (Interlocked.Or(ref _state, Ended) == 0)
            wipe();
    }

    private void Leave()
    {
        if (Interlocked.Add(ref _state, -OneLease) == Ended)
            wipe();
    }

    public readonly struct Lease(Lifetime? lifetime) : IDisposable
    {
        public void Dispose() => lifetime?.Leave();
    }
}
