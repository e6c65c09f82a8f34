namespace GpuRsa.Gpu.Hybrid;

/// <summary>How long one way of computing has taken for one kind of work, by the size of the batch.</summary>
/// <param name="fullRows">A guess at the batch that keeps it busy. Smaller ones are taken to last as long, until they are measured.</param>
internal sealed class Timings(int fullRows)
{
    private const int BandsInOctave = 2;

    private readonly (int Rows, double Seconds, int Samples)[] _bands = new (int, double, int)[32 * BandsInOctave];

    public int Samples(int rows) => _bands[Band(rows)].Samples;

    /// <summary>Scaled from the nearest measured size; zero if there is none.</summary>
    public double Seconds(int rows)
    {
        for (int distance = 0, band = Band(rows); distance < _bands.Length; distance++)
        {
            foreach (int near in (ReadOnlySpan<int>)[band + distance, band - distance])
            {
                if ((uint)near < _bands.Length && _bands[near].Samples > 0)
                    return _bands[near].Seconds * Math.Max(rows, fullRows) / Math.Max(_bands[near].Rows, fullRows);
            }
        }
        return 0;
    }

    /// <summary>Keeps a running mean. One stalled call moves it little, and a far faster one shows that those before were cold.</summary>
    public void Record(int rows, double seconds)
    {
        (int samples, double mean) = (Samples(rows), Seconds(rows));
        mean = samples == 0 || seconds < mean / 2 ? seconds : mean + (Math.Min(seconds, 2 * mean) - mean) / Math.Min(samples + 1, 4);
        _bands[Band(rows)] = (rows, mean, Math.Min(samples + 1, short.MaxValue));
    }

    private static int Band(int rows) => (int)(BandsInOctave * Math.Log2(Math.Max(rows, 1)));
}
