namespace GpuRsa.Gpu.Ptx;

internal static class Tune
{
    public static int Get(string name, int fallback) => Environment.GetEnvironmentVariable("T_" + name) is { } text ? int.Parse(text, null) : fallback;
}
