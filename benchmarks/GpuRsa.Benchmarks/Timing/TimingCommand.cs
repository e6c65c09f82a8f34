using System.CommandLine;

namespace GpuRsa.Benchmarks.Timing;

/// <summary>Looks for timing that depends on a secret, and fails if it finds any, or misses one that was planted.</summary>
internal static class TimingCommand
{
    public static Command Create()
    {
        Option<int> bits = new("--bits") { Description = "The key size: 1024 or more, and a multiple of 16.", DefaultValueFactory = _ => 2048 };
        Option<int> batch = new("--batch") { Description = "Items in each call. A large batch keeps a GPU at full load.", DefaultValueFactory = _ => 1 };
        Option<double> seconds = new("--seconds") { Description = "How long to sample each line.", DefaultValueFactory = _ => 2 };
        Option<string[]> only = new("--only") { Description = "Runs only the lines whose names hold one of these texts.", AllowMultipleArgumentsPerToken = true };
        Option<bool> typical = new("--typical") { Description = "Fixes ordinary secrets, instead of ones that are almost all zeros and so draw less power." };
        Command command = new("timing", "Checks that secrets do not affect timing, by Welch's t on a fixed class against a random one.")
        {
            BackendChoice.Option, LaneChoice.Option, bits, batch, seconds, only, typical,
        };
        command.SetAction(parsed =>
        {
            using RsaEngine engine = LaneChoice.Create(parsed, new() { AllowWeakKeys = true });
            using Experiments experiments = new(engine, parsed.GetValue(bits), parsed.GetValue(batch), parsed.GetValue(typical));
            Console.WriteLine($"{engine.Description}; RSA-{parsed.GetValue(bits)}; batches of {parsed.GetValue(batch):N0}; a leak is |t| of {Samples.Threshold} or more.");
            string[] wanted = parsed.GetValue(only) is [_, ..] texts ? texts : [""];
            return Run(experiments.All.Where(experiment => wanted.Any(experiment.Name.Contains)), parsed.GetValue(seconds)) ? 0 : 1;
        });
        return command;
    }

    private static bool Run(IEnumerable<Experiment> experiments, double seconds)
    {
        Console.WriteLine($"{"Call: secret",-42}{"Samples",10}{"Median µs",12}{"Would see µs",14}{"|t|",9}");
        bool allWell = true;
        foreach (Experiment experiment in experiments)
        {
            Samples samples = experiment.Run(seconds);
            (double t, double median, double resolution) = samples.Judge();
            bool seen = t >= Samples.Threshold;
            string verdict = experiment.Leaks ? seen ? "caught" : "MISSED" : seen ? "LEAKS" : "ok";
            Console.WriteLine($"{experiment.Name,-42}{samples.Count,10:N0}{median / 1000,12:N2}{resolution / 1000,14:N3}{t,9:F1}  {verdict}");
            allWell &= seen == experiment.Leaks;
        }
        return allWell;
    }
}
