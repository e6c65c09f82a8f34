using System.Runtime.InteropServices;
using System.Security.Cryptography;
using GpuRsa.Backends;
using GpuRsa.Buffers;
using GpuRsa.Gpu.Plans;

namespace GpuRsa.Gpu.Devices;

/// <summary>Takes one run of a job's rows after another through a stream, for the length of a call.</summary>
internal sealed class Chunk(CardStream stream, Plan plan, IRowJob job, int threads)
{
    /// <summary>Less is not worth another thread.</summary>
    private const int PartBytes = 32 << 10;

    private int _first, _stagingUsed, _wordsUsed;
    private Script? _script;

    public CardStream Stream => stream;

    public bool IsInFlight => _script is not null;

    /// <summary>Returns once the card has its orders.</summary>
    public void Start(int first, int count, ReadOnlySpan<uint> tables)
    {
        Script script = plan.Write(count);
        if (script.InputEnd > _stagingUsed)
            WipeStaging(); // Growing frees it.
        stream.Reserve(script.InputEnd, script.Words);
        (_first, _stagingUsed) = (first, Math.Max(_stagingUsed, script.InputEnd));

        MemoryMarshal.AsBytes(tables).CopyTo(stream.Staging);
        Verdicts(script).Fill(!plan.IsChecked);
        InParts(count, plan.InputLength, (start, end) => job.Fill(first + start, Rows(script, start, end, plan.InputLength)));

        (_script, _wordsUsed) = (script, script.Words);
        stream.Upload(script.InputEnd);
        foreach (Launch launch in script.Launches)
            stream.Launch(launch);
        stream.Download(script.VerdictsAt, script.ResultEnd);
        stream.Clear(script.Words);
        _wordsUsed = 0;
    }

    /// <summary>Waits for the results and hands them to the job. Returns whether all passed their check.</summary>
    public bool Finish()
    {
        Script script = _script!;
        stream.Wait();
        _script = null;
        InParts(script.Count, plan.ResultLength, (start, end) =>
        {
            Span<byte> rows = Rows(script, start, end, plan.ResultLength);
            Span<bool> passed = Verdicts(script)[start..end];
            // The card wipes a failed row itself, but it has just shown that it cannot be relied on.
            for (int row = passed.IndexOf(false); (uint)row < (uint)passed.Length; row++)
            {
                if (!passed[row])
                    rows.Slice(row * plan.ResultLength, plan.ResultLength).Clear();
            }
            job.Drain(_first + start, rows, passed);
        });
        return !Verdicts(script).Contains(false);
    }

    /// <summary>Leaves both buffers holding zeros, however the call went. Returns whether the stream still works.</summary>
    public bool Close()
    {
        try
        {
            if (_wordsUsed > 0)
                stream.Clear(_wordsUsed);
            if (IsInFlight)
                stream.Wait();
            return true;
        }
        catch (GpuException)
        {
            return false; // The call is already failing, with the first cause.
        }
        finally
        {
            WipeStaging();
        }
    }

    private void WipeStaging() =>
        Parts.Run(_stagingUsed, Math.Min(threads, _stagingUsed / (16 * PartBytes)), (start, end) => CryptographicOperations.ZeroMemory(stream.Staging[start..end]));

    private void InParts(int count, int length, Action<int, int> work) => Parts.Run(count, Math.Min(threads, count * length / PartBytes), work);

    private Span<bool> Verdicts(Script script) => MemoryMarshal.Cast<byte, bool>(stream.Staging.Slice(script.VerdictsAt, script.Count));

    private Span<byte> Rows(Script script, int start, int end, int length) => stream.Staging.Slice(script.RowsAt + start * length, (end - start) * length);
}
