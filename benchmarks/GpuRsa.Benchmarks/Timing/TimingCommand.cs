using System.CommandLine;

namespace GpuRsa.Benchmarks.Timing;

/// <summary>
/// Looks for timing that depends on a secret, and fails if it finds any, or misses a leak that is there on purpose.
/// <see cref="LeakSearches"/> lists the lines, and <see cref="ClassTimes"/> explains the statistics.
/// </summary>
internal static class TimingCommand
{
    private static readonly Option<int> Bits = new("--bits")
    {
        Description = "The key size: 1024 or more, and a multiple of 16.",
        DefaultValueFactory = _ => 2048,
    };

    private static readonly Option<int> Batch = new("--batch")
    {
        Description = "Items in each call. A large batch keeps a GPU at full load.",
        DefaultValueFactory = _ => 1,
    };

    private static readonly Option<double> Seconds = new("--seconds")
    {
        Description = "How long to sample each line. It takes 96 samples at the least.",
        DefaultValueFactory = _ => 2,
    };

    private static readonly Option<string[]> Only = new("--only")
    {
        Description = "Runs only some lines. Each text picks the line of that name, or else all whose names hold it.",
        AllowMultipleArgumentsPerToken = true,
    };

    private static readonly Option<bool> Typical = new("--typical")
    {
        Description = "Fixes ordinary secrets, instead of ones that are almost all zeros and so draw less power.",
    };

    public static Command Create()
    {
        const string Purpose =
            "Checks that secrets do not affect timing, by Welch's t on a fixed class against a random one.";
        Command command = new("timing", Purpose)
        {
            BackendChoice.Option, LaneChoice.Option, Bits, Batch, Seconds, Only, Typical,
        };
        command.SetAction(parsed => Run(parsed) ? 0 : 1);
        return command;
    }

    private static bool Run(ParseResult parsed)
    {
        int bits = parsed.GetValue(Bits), batch = parsed.GetValue(Batch);
        using RsaEngine engine = LaneChoice.Create(parsed, new() { AllowWeakKeys = true });
        using LeakSearches searches = new(engine, bits, batch, parsed.GetValue(Typical));
        LeakSearch[] all = searches.All;
        string[] texts = parsed.GetValue(Only) is [_, ..] given ? given : [""];
        if (texts.FirstOrDefault(text => !Named(all, text).Any()) is { } unknown)
        {
            Console.Error.WriteLine($"No line's name holds '{unknown}'. The lines are:");
            Array.ForEach(all, search => Console.Error.WriteLine($"  {search.Name}"));
            return false;
        }

        Console.WriteLine($"{engine.Description}; RSA-{bits}; batches of {batch:N0}.");
        Console.WriteLine("|t| is the gap between a fixed secret's mean time and random secrets', in standard errors.");
        Console.WriteLine($"A leak is |t| of {ClassTimes.Threshold} or more. 'Would see' is the gap that this takes.");
        Console.WriteLine($"{"Call: secret",-42}{"Samples",10}{"Median µs",12}{"Would see µs",14}{"|t|",9}");
        bool allWell = true;
        foreach (LeakSearch search in all.Intersect(texts.SelectMany(text => Named(all, text))))
            allWell &= RunLine(search, parsed.GetValue(Seconds));
        return allWell;
    }

    private static IEnumerable<LeakSearch> Named(LeakSearch[] all, string text) =>
        all.FirstOrDefault(search => search.Name == text) is { } exact
            ? [exact]
            : all.Where(search => search.Name.Contains(text));

    private static bool RunLine(LeakSearch search, double seconds)
    {
        ClassTimes times = search.Run(seconds);
        (double t, double median, double resolution) = times.Judge();
        bool seen = t >= ClassTimes.Threshold;
        string verdict = (search.IsControl, seen) switch
        {
            (false, false) => "ok",
            (false, true) => "LEAKS",
            (true, false) => "MISSED",
            (true, true) => "caught",
        };
        string figures = $"{times.Count,10:N0}{median * 1e6,12:N2}{resolution * 1e6,14:N3}{t,9:F1}";
        Console.WriteLine($"{search.Name,-42}{figures}  {verdict}");
        return seen == search.IsControl;
    }
}
