using System.Runtime.CompilerServices;
using GpuRsa.Server.Hosting;

/// <summary>
/// Takes the wait out of a real server's drain, which no setting can. The runtime calls a class of this name, in no
/// namespace, before the program's own code.
/// </summary>
internal static class StartupHook
{
    /// <summary>The variable that has a server load this.</summary>
    public static (string, string) NoDrainTime => ("DOTNET_STARTUP_HOOKS", typeof(StartupHook).Assembly.Location);

    public static void Initialize() => Unsafe.AsRef(in TransitServer.DrainTime) = TimeSpan.Zero;
}
