using System.Runtime.InteropServices;

namespace GpuRsa.Benchmarks.Suites.Measuring;

/// <summary>
/// The energy counters of NVIDIA's management library, which comes with the driver. Cards since Volta have them.
/// </summary>
internal static unsafe class Nvml
{
    private const int Success = 0;
    private static readonly nint Library = Open();

    /// <summary>The energy that all cards have drawn since the driver was loaded, or null if one cannot tell.</summary>
    public static double? Joules()
    {
        if (Library == 0)
            return null;
        var getCount = (delegate* unmanaged<uint*, int>)Export("nvmlDeviceGetCount_v2");
        var getDevice = (delegate* unmanaged<uint, nint*, int>)Export("nvmlDeviceGetHandleByIndex_v2");
        var getEnergy = (delegate* unmanaged<nint, ulong*, int>)Export("nvmlDeviceGetTotalEnergyConsumption");

        uint count;
        if (getCount(&count) != Success)
            return null;
        double joules = 0;
        for (uint index = 0; index < count; index++)
        {
            nint device;
            ulong millijoules;
            if (getDevice(index, &device) != Success || getEnergy(device, &millijoules) != Success)
                return null;
            joules += millijoules / 1e3;
        }
        return joules;
    }

    private static nint Open()
    {
        if (!NativeLibrary.TryLoad(OperatingSystem.IsWindows() ? "nvml.dll" : "libnvidia-ml.so.1", out nint library))
            return 0;
        var initialize = (delegate* unmanaged<int>)NativeLibrary.GetExport(library, "nvmlInit_v2");
        return initialize() == Success ? library : 0;
    }

    private static nint Export(string name) => NativeLibrary.GetExport(Library, name);
}
