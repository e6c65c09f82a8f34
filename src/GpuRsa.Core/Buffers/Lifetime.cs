namespace GpuRsa;

/// <summary>
/// Puts off wiping a shared secret until the calls that use it have ended, so that disposal from
/// another thread never turns into a wrong result.
/// </summary>
/// <remarks>
/// A call holds a lease for as long as it uses the secret. One integer holds both the number of leases, doubled, and in
/// its lowest bit whether the lifetime has ended. So each atomic step sees both at one moment: no lease is granted
/// after the end, and the step that leaves "ended, with no lease" runs the wipe. A refused lease raises the number for
/// an instant, so that state can be reached again, and a flag keeps the wipe to once.
/// </remarks>
/// <param name="owner">The name that an <see cref="ObjectDisposedException"/> gives.</param>
/// <param name="wipe">Runs on the thread that ends the lifetime, or on the one that returns the last lease.</param>
internal sealed class Lifetime(string owner, Action wipe)
{
    private const int Ended = 1, OneLease = 2;
    private int _state;
    private bool _isWiped;

    public bool HasEnded => (Volatile.Read(ref _state) & Ended) != 0;

    /// <exception cref="ObjectDisposedException"><see cref="End"/> came first.</exception>
    public Lease Enter() => TryEnter(out Lease lease) ? lease : throw new ObjectDisposedException(owner);

    public bool TryEnter(out Lease lease)
    {
        // One addition never has to retry, however many threads share a key. A refused one is undone like any lease.
        int state = Interlocked.Add(ref _state, OneLease);
        bool isAlive = (state & Ended) == 0;
        if (!isAlive)
            Leave();
        lease = isAlive ? new(this) : default;
        return isAlive;
    }

    /// <summary>Refuses new leases. The wipe runs once: now, or when the last lease is returned.</summary>
    public void End()
    {
        int stateBefore = Interlocked.Or(ref _state, Ended);
        if (stateBefore == 0)
            WipeOnce();
    }

    private void Leave()
    {
        if (Interlocked.Add(ref _state, -OneLease) == Ended)
            WipeOnce();
    }

    private void WipeOnce()
    {
        if (!Interlocked.Exchange(ref _isWiped, true))
            wipe();
    }

    /// <summary>Dispose of it exactly once. The default one holds nothing.</summary>
    public readonly struct Lease(Lifetime? lifetime) : IDisposable
    {
        public void Dispose() => lifetime?.Leave();
    }
}
