namespace GpuRsa.Cli.Speed;

/// <summary>An operation that can be timed.</summary>
/// <param name="Prepare">Makes the inputs for a batch of so many items.</param>
/// <param name="StartPlatform">
/// Gives the thread of that index the platform's nearest equivalent: some tasks, each of which says whether it came out
/// right.
/// </param>
/// <param name="Rounds">How many times one call computes each item.</param>
internal sealed record Trial(Func<int, TrialBatch> Prepare, Func<int, Func<bool>[]> StartPlatform, int Rounds = 1);

/// <summary>Inputs that are ready to run.</summary>
/// <param name="Run">The timed call. What it returns, which is not timed, says whether the results are right.</param>
/// <param name="Inputs">What to dispose of.</param>
internal sealed record TrialBatch(Func<RsaEngine, Func<bool>> Run, params RsaBatch[] Inputs) : IDisposable
{
    /// <summary>Clears the results too, so that the next call has to write them again.</summary>
    public static bool MatchAndClear(byte[] results, byte[] expected)
    {
        bool isRight = results.AsSpan().SequenceEqual(expected);
        Array.Clear(results);
        return isRight;
    }

    public void Dispose() => Array.ForEach(Inputs, batch => batch.Dispose());
}
