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

    /// <summary>Noise only ever adds time, so a faster sample counts at once and a slower one by steps.</summary>
    public void Record(int rows, double seconds)
    {
        int samples = Samples(rows);
        _bands[Band(rows)] = (rows, samples == 0 ? seconds : Math.Min(seconds, 1.1 * Seconds(rows)), Math.Min(samples + 1, short.MaxValue));
    }

    private static int Band(int rows) => (int)(BandsInOctave * Math.Log2(Math.Max(rows, 1)));
}
