using GpuRsa.Backends;
using GpuRsa.Buffers;

namespace GpuRsa.Benchmarks.Engine;

/// <summary>Hands each row back as it came, so that what one call encodes the next can decode.</summary>
internal sealed class IdentityBackend(int threads) : RsaBackend
{
    private const int RowsAtOnce = 1024;

    private readonly bool[] _passed = [.. Enumerable.Repeat(true, RowsAtOnce)];

    public override string Description => "no arithmetic";

    public override int Threads => threads;

    public override void Run(Work work, IRowJob job, CancellationToken cancellation) =>
        Parts.Run(job.Count, threads, (first, end) => HandBack(job, work.InputLength, first, end));

    public override void Dispose() { }

    private void HandBack(IRowJob job, int rowLength, int first, int end)
    {
        using Scratch staging = new(RowsAtOnce, rowLength);
        for (; first < end; first += RowsAtOnce)
        {
            int count = Math.Min(RowsAtOnce, end - first);
            Span<byte> rows = staging.Bytes[..(count * rowLength)];
            job.Fill(first, rows);
            job.Drain(first, rows, _passed.AsSpan(0, count));
        }
    }
}
