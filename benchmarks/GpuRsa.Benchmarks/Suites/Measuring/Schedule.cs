namespace GpuRsa.Benchmarks.Suites.Measuring;

/// <summary>How long a suite may take.</summary>
internal enum Effort { Smoke, Quick, Full }

/// <summary>How a case spends its time, in seconds and in this order.</summary>
/// <param name="Rest">Idle, so that the card cools.</param>
/// <param name="Preheat">At work, untimed. It is at least one call.</param>
/// <param name="Timed">At work, timed. It too is at least one call.</param>
internal sealed record Schedule(double Rest, double Preheat, double Timed)
{
    public static Schedule Brief => new(Rest: 0, Preheat: 0.01, Timed: 0.05);

    /// <summary>Long enough to read the card's power.</summary>
    public static Schedule Sustained =>
        Experiment.Effort == Effort.Smoke ? Brief : new(Rest: 0, Preheat: 0.1, Timed: 0.8);
}
