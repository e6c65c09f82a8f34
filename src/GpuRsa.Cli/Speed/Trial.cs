namespace GpuRsa.Cli.Speed;

/// <summary>An operation that can be timed.</summary>
/// <param name="Prepare">Makes the inputs for a batch of so many items.</param>
/// <param name="StartPlatform">Gives a thread the platform's nearest equivalent, which says whether an item came out right.</param>
internal sealed record Trial(Func<int, TrialBatch> Prepare, Func<Func<int, bool>> StartPlatform);

/// <summary>Inputs that are ready to run.</summary>
/// <param name="Run">The timed call. What it returns, which is not timed, says whether the results are right.</param>
/// <param name="Inputs">What to dispose of.</param>
internal sealed record TrialBatch(Func<RsaEngine, Func<bool>> Run, params RsaBatch[] Inputs) : IDisposable
{
    public void Dispose() => Array.ForEach(Inputs, batch => batch.Dispose());
}
