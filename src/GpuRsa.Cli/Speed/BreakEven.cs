using GpuRsa.Cli.Terminal;

namespace GpuRsa.Cli.Speed;

/// <summary>
/// Works out the size of file from which a GPU, once its start is counted, beats all of the CPU's cores. The GPU saves
/// some time on each byte, so that size is the time to start divided by the saving.
/// </summary>
internal static class BreakEven
{
    /// <summary>At 2048 bits, so many blocks fill a large card a few times.</summary>
    private const int MostBlocks = 100_000;

    private const int FewestBlocks = 1_000;

    /// <summary>The CPU shows its rate on a file this many times shorter than the GPU needs.</summary>
    private const int CpuDivisor = 25;

    /// <param name="gpu">An engine that has done no work yet.</param>
    /// <param name="cpu">The multicore engine.</param>
    /// <param name="key">For the made-up files.</param>
    /// <param name="blockLength">The bytes of plaintext in each block.</param>
    /// <param name="secondsToOpen">How long the GPU's engine took to make.</param>
    public static string[] Describe(
        RsaEngine gpu, RsaEngine cpu, RsaPrivateKey key, int blockLength, double secondsToOpen)
    {
        // The work for a block grows with the cube of the key's size.
        double workForBlock = Math.Pow(key.PublicKey.KeySize / 2048.0, 3);
        int blocks = (int)Math.Clamp(MostBlocks / workForBlock, FewestBlocks, MostBlocks);
        (TripTimes onGpu, double compiling) = TimeEachByte(gpu, key, blocks * blockLength);
        (TripTimes onCpu, _) = TimeEachByte(cpu, key, blocks / CpuDivisor * blockLength);
        double startUp = secondsToOpen + compiling;
        return
        [
            $"The GPU took {startUp:0.00} s to start, which the table leaves out.",
            "With that counted, it beats multicore",
            $"  at encrypting: {From(startUp, onCpu.Encrypt - onGpu.Encrypt)}",
            $"  at decrypting: {From(startUp, onCpu.Decrypt - onGpu.Decrypt)}",
        ];
    }

    /// <summary>Takes a made-up file there and back twice. What the first trip takes longer is the warm-up.</summary>
    private static (TripTimes EachByte, double WarmUp) TimeEachByte(RsaEngine engine, RsaPrivateKey key, int bytes)
    {
        using RoundTrip trip = new(engine, key);
        using MemoryStream source = new(new byte[bytes]);
        TripTimes cold = trip.Time(source);
        TripTimes warm = trip.Time(source);
        TripTimes eachByte = new(warm.Encrypt / bytes, warm.Decrypt / bytes);
        return (eachByte, Math.Max(0, cold.Total - warm.Total));
    }

    private static string From(double startUp, double savedOnEachByte) =>
        savedOnEachByte > 0 ? $"from files of about {ProgressBar.Size(startUp / savedOnEachByte)}" : "never";
}
