namespace GpuRsa.Server.Admission;

/// <summary>When a request stops waiting to start. Most clients never retry, so a wait beats a quick refusal.</summary>
internal readonly struct Deadline(TimeProvider time)
{
    public static readonly TimeSpan Patience = TimeSpan.FromSeconds(10);

    private readonly long _since = time.GetTimestamp();

    public TimeSpan Remaining
    {
        get
        {
            TimeSpan waited = time.GetElapsedTime(_since);
            return waited < Patience ? Patience - waited : TimeSpan.Zero;
        }
    }
}
