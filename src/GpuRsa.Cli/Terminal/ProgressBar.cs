using System.Diagnostics;

namespace GpuRsa.Cli.Terminal;

/// <summary>
/// A line on standard error with the share done, the rate and the time left. Short work shows none, and it leaves no
/// trace.
/// </summary>
internal sealed class ProgressBar : IProgress<FileProgress>, IDisposable
{
    private const int FiguresWidth = 48, NarrowestBar = 5, WidestBar = 30;

    private static readonly TimeSpan Delay = TimeSpan.FromSeconds(0.5), Interval = TimeSpan.FromSeconds(0.2);

    private readonly Lock _gate = new();
    private readonly long _started = Stopwatch.GetTimestamp();
    private readonly ManualResetEventSlim _stopped = new();
    private readonly CancellationTokenRegistration _interruption;
    private readonly Func<double, string> _amount;
    private (long Done, long? Total) _latest;
    private int _shownLength;

    private ProgressBar(Func<double, string> amount)
    {
        _amount = amount;
        _interruption = Interruption.Token.Register(Stop);
        new Thread(Run) { IsBackground = true }.Start(); // A timer would wait behind the work in the thread pool.
    }

    /// <summary>Null where standard error is no terminal, or the terminal is in use for the data.</summary>
    /// <param name="terminalInUse">Whether the data is typed there, or shown there.</param>
    /// <param name="amount">Words an amount of work; by default, as bytes.</param>
    public static ProgressBar? Start(bool terminalInUse = false, Func<double, string>? amount = null) =>
        terminalInUse || Console.IsErrorRedirected ? null : new(amount ?? Size);

    public static string Size(double bytes) => bytes switch
    {
        < 1e3 => $"{bytes:0} B",
        < 1e6 => $"{bytes / 1e3:0.0} kB",
        < 1e9 => $"{bytes / 1e6:0.0} MB",
        _ => $"{bytes / 1e9:0.00} GB",
    };

    public void Report(FileProgress value) => Report(value.BytesDone, value.BytesTotal);

    public void Report(long done, long? total)
    {
        lock (_gate)
            _latest = (done, total);
    }

    /// <summary>
    /// Takes the bar away while <paramref name="print"/> writes whole lines. It returns at its next turn.
    /// </summary>
    public void MakeWayFor(Action print)
    {
        lock (_gate)
        {
            Erase();
            print();
        }
    }

    public void Dispose()
    {
        _interruption.Dispose();
        Stop();
    }

    private string Describe(double seconds, int columns)
    {
        double rate = _latest.Done / seconds;
        if (_latest.Total is not (long total and > 0))
            return _latest.Done == 0 ? "working..." : $"{_amount(_latest.Done)}  {_amount(rate)}/s";
        double share = (double)_latest.Done / total;
        long left = rate > 0 ? (long)Math.Ceiling((total - _latest.Done) / rate) : -1;
        string figures = $"{Math.Floor(100 * share),3}% of {_amount(total)}  {_amount(rate)}/s  {Clock(left)} left";
        int width = Math.Min(columns - FiguresWidth, WidestBar);
        if (width < NarrowestBar)
            return figures;
        string bar = new string('#', (int)(share * width)).PadRight(width, '.');
        return $"[{bar}] {figures}";
    }

    private static string Clock(long seconds) => seconds switch
    {
        < 0 => "-:--",
        < 3600 => $"{seconds / 60}:{seconds % 60:00}",
        _ => $"{seconds / 3600}:{seconds / 60 % 60:00}:{seconds % 60:00}",
    };

    private void Run()
    {
        for (TimeSpan wait = Delay; !_stopped.Wait(wait); wait = Interval)
        {
            lock (_gate)
            {
                int columns = (Console.WindowWidth is > 1 and int width ? width : 80) - 1;
                string line = Describe(Stopwatch.GetElapsedTime(_started).TotalSeconds, columns).PadRight(_shownLength);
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
            Erase();
        }
    }

    private void Erase()
    {
        if (_shownLength > 0)
            Show(new(' ', _shownLength));
        _shownLength = 0;
    }

    private void Show(string line)
    {
        _shownLength = line.Length;
        Messages.Show($"\r{line}\r");
    }
}
