using System.Diagnostics;

namespace GpuRsa.Cli.Terminal;

/// <summary>A line on standard error with the share done, the rate and the time left. Short work shows none, and it leaves no trace.</summary>
internal sealed class ProgressBar : IProgress<FileProgress>, IDisposable
{
    private static readonly TimeSpan Delay = TimeSpan.FromSeconds(0.5), Interval = TimeSpan.FromSeconds(0.2);

    private readonly Lock _gate = new();
    private readonly long _started = Stopwatch.GetTimestamp();
    private readonly ManualResetEventSlim _stopped = new();
    private readonly CancellationTokenRegistration _interruption;
    private FileProgress _latest;
    private int _shownLength;

    private ProgressBar()
    {
        _interruption = Interruption.Token.Register(Stop);
        new Thread(Run) { IsBackground = true }.Start(); // A timer would wait behind the work in the thread pool.
    }

    /// <summary>Null where standard error is no terminal, or the terminal is in use for the data.</summary>
    public static ProgressBar? Start(bool terminalInUse = false) => terminalInUse || Console.IsErrorRedirected ? null : new();

    public static string Size(double bytes) => bytes switch
    {
        < 1e3 => $"{bytes:0} B",
        < 1e6 => $"{bytes / 1e3:0.0} kB",
        < 1e9 => $"{bytes / 1e6:0.0} MB",
        _ => $"{bytes / 1e9:0.00} GB",
    };

    public void Report(FileProgress value)
    {
        lock (_gate)
            _latest = value;
    }

    public void Dispose()
    {
        _interruption.Dispose();
        Stop();
    }

    private static string Describe(FileProgress progress, double seconds, int columns)
    {
        double rate = progress.BytesDone / seconds;
        if (progress.BytesTotal is not (long total and > 0))
            return progress.BytesDone == 0 ? "working..." : $"{Size(progress.BytesDone)}  {Size(rate)}/s";
        double share = (double)progress.BytesDone / total;
        long left = rate > 0 ? (long)Math.Ceiling((total - progress.BytesDone) / rate) : -1;
        string time = left < 0 ? "-:--" : left < 3600 ? $"{left / 60}:{left % 60:00}" : $"{left / 3600}:{left / 60 % 60:00}:{left % 60:00}";
        string figures = $"{Math.Floor(100 * share),3}% of {Size(total)}  {Size(rate)}/s  {time} left";
        int width = Math.Min(columns - 48, 30);
        return width < 5 ? figures : $"[{new string('#', (int)(share * width)).PadRight(width, '.')}] {figures}";
    }

    private void Run()
    {
        for (TimeSpan wait = Delay; !_stopped.Wait(wait); wait = Interval)
        {
            lock (_gate)
            {
                int columns = (Console.WindowWidth is > 1 and int width ? width : 80) - 1;
                string line = Describe(_latest, Stopwatch.GetElapsedTime(_started).TotalSeconds, columns).PadRight(_shownLength);
                if (!_stopped.IsSet)
                    Show(line[..Math.Min(line.Length, columns)]);
            }
        }
    }

    private void Stop()
    {
        lock (_gate)
        {
            _stopped.Set();
            if (_shownLength > 0)
                Show(new(' ', _shownLength));
            _shownLength = 0;
        }
    }

    private void Show(string line)
    {
        _shownLength = line.Length;
        try
        {
            Console.Error.Write($"\r{line}\r");
        }
        catch (IOException)
        {
            // The terminal has gone, which is no reason to stop the work or its clean-up.
        }
    }
}
