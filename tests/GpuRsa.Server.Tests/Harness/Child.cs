using System.Collections.Concurrent;
using System.Diagnostics;
using System.Net;
using System.Net.Sockets;

namespace GpuRsa.Server.Tests.Harness;

/// <summary>A program that a test started, in a site's folder. It is killed when the test ends.</summary>
internal sealed class Child : IDisposable
{
    /// <summary>Debian's own, which sees Debian's modules.</summary>
    public const string Python = "/usr/bin/python3";

    /// <summary>With these, no peer talks to anything but the address that a test gives it.</summary>
    private static readonly (string, string)[] Offline =
    [
        ("CHECKPOINT_DISABLE", "1"),
        ("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "true"),
        ("DBUS_SESSION_BUS_ADDRESS", "disabled:"),
        ("SOPS_DISABLE_VERSION_CHECK", "true"),
        ("NO_PROXY", "*"),
        ("no_proxy", "*"),
    ];

    private readonly Process _process;
    private readonly Task<string> _output;
    private readonly ConcurrentQueue<string> _errors = new();

    /// <summary>Skips the test if the program is not installed.</summary>
    public Child(Site site, string program, string[] arguments, params (string Name, string Value)[] variables)
    {
        ProcessStartInfo start = new(Find(program), arguments)
        {
            WorkingDirectory = site.Folder,
            RedirectStandardOutput = true,
            RedirectStandardError = true,
        };
        foreach (string name in start.Environment.Keys.Where(IsVaults).ToArray())
            start.Environment.Remove(name);
        foreach ((string name, string value) in Offline.Concat(variables).Append(("HOME", site.Folder)))
            start.Environment[name] = value;
        _process = Process.Start(start)!;
        _output = OwnThread(_process.StandardOutput.ReadToEnd);
        ErrorsEnded = OwnThread(CollectErrors);
    }

    public string Errors => string.Join('\n', _errors);

    private Task ErrorsEnded { get; }

    public static string Find(string program)
    {
        string[] folders = (Environment.GetEnvironmentVariable("PATH") ?? "").Split(Path.PathSeparator);
        string? found = folders.Select(folder => Path.Combine(folder, program)).FirstOrDefault(File.Exists);
        Assert.SkipWhen(found is null, $"{program} is not installed: see .ci/server.");
        return found;
    }

    public static void RequireDebianModule(string module) =>
        Assert.SkipUnless(
            Directory.Exists($"/usr/lib/python3/dist-packages/{module}"),
            $"python3-{module} is not installed: see .ci/server.");

    /// <summary>Runs a program that must succeed, and gives its output.</summary>
    public static async Task<string> RunAsync(
        Site site, string program, string[] arguments, params (string, string)[] variables)
    {
        using Child child = new(site, program, arguments, variables);
        int exitCode = await child.ExitAsync();
        Assert.True(exitCode == 0, $"{program} {string.Join(' ', arguments)} exited with {exitCode}: {child.Errors}");
        return await child._output;
    }

    /// <summary>Starts the real server on a site's configuration, and gives its address once it is ready.</summary>
    public static async Task<(Child Server, string Address)> ServeAsync(Site site, params (string, string)[] variables)
    {
        Assert.SkipWhen(OperatingSystem.IsWindows(), "The test sends Unix signals.");
        string program = Path.Join(AppContext.BaseDirectory, "gpursa-server");

        // A test that runs in the background, or under nohup, would pass on its order to ignore some signals.
        string[] options = OperatingSystem.IsLinux() ? ["--default-signal"] : [];
        string[] arguments = [.. options, program, "run", site.Save()];
        Child server = new(site, "env", arguments, [("CUDA_VISIBLE_DEVICES", ""), .. variables]);
        string line = await server.LineAsync("serving");
        return (server, line.Split(' ')[^1]);
    }

    public static int FreePort()
    {
        using TcpListener listener = new(IPAddress.Loopback, 0);
        listener.Start();
        return ((IPEndPoint)listener.LocalEndpoint).Port;
    }

    /// <summary>Waits until a server that is starting answers a request with 200.</summary>
    public Task UntilAnswersAsync(Caller caller, string path) => Until.TrueAsync(async () =>
    {
        Assert.False(_process.HasExited, Errors);
        try
        {
            return (await caller.GetAsync(path)).Status == 200;
        }
        catch (HttpRequestException)
        {
            return false;
        }
    });

    /// <summary>Waits for a line of standard error, or for its nth appearance.</summary>
    public async Task<string> LineAsync(string part, int nth = 1)
    {
        string? Line() => _errors.Where(line => line.Contains(part)).ElementAtOrDefault(nth - 1);
        await Until.TrueAsync(() => Line() is not null || ErrorsEnded.IsCompleted);
        return Line() ?? throw new InvalidOperationException($"No '{part}' in: {Errors}");
    }

    public async Task SignalAsync(string signal)
    {
        using Process kill = Process.Start("/bin/sh", ["-c", $"kill -{signal} {_process.Id}"]);
        await kill.WaitForExitAsync();
    }

    public async Task<int> ExitAsync()
    {
        await Task.WhenAll(_process.WaitForExitAsync(), ErrorsEnded).WaitAsync(TimeSpan.FromSeconds(90));
        return _process.ExitCode;
    }

    public void Dispose()
    {
        _process.Kill();
        _process.WaitForExit();
        Task.WaitAll(_output, ErrorsEnded);
        _process.Dispose();
    }

    private static bool IsVaults(string variable) =>
        variable.StartsWith("VAULT_", StringComparison.Ordinal)
        || variable.StartsWith("BAO_", StringComparison.Ordinal);

    /// <summary>Reading a pipe blocks, and the servers in this process need the pool's threads.</summary>
    private static Task<string> OwnThread(Func<string> read) =>
        Task.Factory.StartNew(read, CancellationToken.None, TaskCreationOptions.LongRunning, TaskScheduler.Default);

    private string CollectErrors()
    {
        while (_process.StandardError.ReadLine() is { } line)
            _errors.Enqueue(line);
        return Errors;
    }
}
