namespace GpuRsa.Gpu.Hybrid;

/// <summary>Predicts how long one way of computing takes for one kind of work, from its latest calls.</summary>
/// <remarks>
/// A batch that keeps the hardware busy takes a time in proportion to its rows, and a smaller one takes about as long
/// as the smallest that does. That model is only rough, so it is used only to scale between neighbouring sizes. Sizes
/// fall into bands, two to each doubling. Each band keeps its own samples, as seconds for a row by the model.
/// </remarks>
/// <param name="fullRows">A guess at the smallest batch that keeps the hardware busy.</param>
internal sealed class Timings(int fullRows)
{
    /// <summary>In each band.</summary>
    public const int KeptSamples = 5;

    private const int BandsInDoubling = 2;

    private readonly Band?[] _bands = new Band[32 * BandsInDoubling];

    /// <summary>Of batches of about this size. At most <see cref="KeptSamples"/>.</summary>
    public int Samples(int rows) => _bands[BandOf(rows)]?.Count ?? 0;

    /// <summary>Scaled from the nearest band that has samples; zero if there is none.</summary>
    public double Seconds(int rows)
    {
        int own = BandOf(rows);
        for (int distance = 0; distance < _bands.Length; distance++)
        {
            Band? nearest = BandAt(own + distance) ?? BandAt(own - distance);
            if (nearest is not null)
                return nearest.Typical * ChargedRows(rows);
        }
        return 0;
    }

    public void Record(int rows, double seconds)
    {
        Band band = _bands[BandOf(rows)] ??= new();
        band.Add(seconds / ChargedRows(rows));
    }

    private static int BandOf(int rows) => (int)(BandsInDoubling * Math.Log2(Math.Max(rows, 1)));

    private Band? BandAt(int index) => index >= 0 && index < _bands.Length ? _bands[index] : null;

    private int ChargedRows(int rows) => Math.Max(rows, fullRows);

    private sealed class Band
    {
        private readonly Queue<double> _latest = new(KeptSamples);

        public int Count => _latest.Count;

        /// <summary>
        /// The second quickest, once there are enough: a cold start or a stall only ever adds time, and one lucky call
        /// proves little.
        /// </summary>
        public double Typical { get; private set; }

        public void Add(double sample)
        {
            if (Count == KeptSamples)
                _latest.Dequeue();
            _latest.Enqueue(sample);

            double quickest = double.MaxValue, second = double.MaxValue;
            foreach (double kept in _latest)
            {
                double beaten = Math.Max(quickest, kept);
                second = Math.Min(second, beaten);
                quickest = Math.Min(quickest, kept);
            }
            Typical = Count > 2 ? second : quickest;
        }
    }
}
