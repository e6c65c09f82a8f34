using System.Diagnostics;
using System.Text;

namespace GpuRsa.Tests.Cli;

/// <summary>How a process ended.</summary>
internal sealed record Outcome(int ExitCode, byte[] Bytes, string Error)
{
    public string Text => Encoding.UTF8.GetString(Bytes);

    public Outcome Succeeds()
    {
        Assert.True(ExitCode == 0, $"Exit code {ExitCode}: {Error}");
        return this;
    }

    /// <summary>Asserts the exit code, and one line of error that holds <paramref name="words"/>.</summary>
    public void Fails(string words, int exitCode = 1)
    {
        Assert.Contains(words, Error, StringComparison.Ordinal);
        Assert.StartsWith("gpursa: ", Assert.Single(Error.TrimEnd().Split('\n')), StringComparison.Ordinal);
        Assert.Equal(exitCode, ExitCode);
    }
}

/// <summary>A temporary folder in which gpursa and its peers run as processes.</summary>
internal sealed class Sandbox : IDisposable
{
    public string Folder { get; } = Directory.CreateTempSubdirectory("gpursa-test-").FullName;

    public static string Executable =>
        Path.Join(AppContext.BaseDirectory, OperatingSystem.IsWindows() ? "gpursa.exe" : "gpursa");

    /// <summary>The full path of a name in the folder.</summary>
    public string this[string name] => Path.Join(Folder, name);

    /// <summary>Windows has no modes to check.</summary>
    public void AssertOwnerOnly(string name)
    {
        if (!OperatingSystem.IsWindows())
            Assert.Equal(UnixFileMode.UserRead | UnixFileMode.UserWrite, File.GetUnixFileMode(this[name]));
    }

    public void Write(string name, ReadOnlySpan<byte> content)
    {
        Directory.CreateDirectory(Path.GetDirectoryName(this[name])!);
        File.WriteAllBytes(this[name], content);
    }

    public void Write(string name, string content) => Write(name, Encoding.UTF8.GetBytes(content));

    public byte[] Read(string name) => File.ReadAllBytes(this[name]);

    /// <summary>Every file under a folder, hidden ones too, in order and with forward slashes.</summary>
    public string[] Files(string folder = "") =>
        [.. Directory.GetFiles(this[folder], "*", SearchOption.AllDirectories)
            .Select(path => Path.GetRelativePath(this[folder], path).Replace(Path.DirectorySeparatorChar, '/'))
            .Order(StringComparer.Ordinal)];

    public Outcome Run(params string[] arguments) => Pipe([], arguments);

    /// <summary>Runs gpursa with <paramref name="input"/> on its standard input.</summary>
    public Outcome Pipe(byte[] input, params string[] arguments) => Finish(Start(Executable, arguments), input);

    /// <summary>
    /// Runs another program, or skips the test where it is not installed. Assert.All would turn that skip into a
    /// failure.
    /// </summary>
    public Outcome RunPeer(string program, params string[] arguments)
    {
        string[] folders = (Environment.GetEnvironmentVariable("PATH") ?? "").Split(Path.PathSeparator);
        string name = OperatingSystem.IsWindows() ? program + ".exe" : program;
        Assert.SkipUnless(folders.Any(folder => File.Exists(Path.Join(folder, name))), $"{program} is not installed.");
        return Finish(Start(program, arguments), []);
    }

    public Process Start(string program, params string[] arguments) =>
        Process.Start(new ProcessStartInfo(program, arguments)
        {
            WorkingDirectory = Folder,
            RedirectStandardInput = true,
            RedirectStandardOutput = true,
            RedirectStandardError = true,
        })!;

    public void Dispose() => Directory.Delete(Folder, recursive: true);

    private static Outcome Finish(Process process, byte[] input)
    {
        using (process)
        {
            using var output = new MemoryStream();
            string error = "";

            // Threads of their own, since the tests that wait here may fill the pool.
            Thread[] pumps =
            [
                new(() => Feed(process.StandardInput.BaseStream, input)),
                new(() => process.StandardOutput.BaseStream.CopyTo(output)),
                new(() => error = process.StandardError.ReadToEnd()),
            ];
            Array.ForEach(pumps, pump => pump.Start());
            bool ended = process.WaitForExit(TimeSpan.FromMinutes(5));
            if (!ended)
                process.Kill(entireProcessTree: true);
            Array.ForEach(pumps, pump => pump.Join());
            Assert.True(ended, "The process did not end.");
            return new(process.ExitCode, output.ToArray(), error);
        }
    }

    private static void Feed(Stream stream, byte[] input)
    {
        try
        {
            using (stream)
                stream.Write(input);
        }
        catch (IOException)
        {
            // A process that fails need not read its input.
        }
    }
}
