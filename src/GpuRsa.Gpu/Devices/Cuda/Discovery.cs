using System.Runtime.InteropServices;
using GpuRsa.Gpu.Families;
using GpuRsa.Gpu.Ptx;
using static GpuRsa.Gpu.Devices.Cuda.Driver;

namespace GpuRsa.Gpu.Devices.Cuda;

/// <summary>Finds the cards, and says why one cannot be used.</summary>
internal static class Discovery
{
    /// <summary>
    /// The first CUDA to read PTX 7.0, and the first to read <c>wgmma</c>. The driver gives 12.4 as 12,040.
    /// </summary>
    private const int OldestDriver = 11_000, WarpgroupDriver = 12_000;

    /// <summary>Values of the driver's CUdevice_attribute.</summary>
    private const int Multiprocessors = 16, MajorVersion = 75, MinorVersion = 76, MaxSharedBytes = 97;

    /// <summary>Another: how many times as fast the card is on 32-bit floating-point numbers as on doubles.</summary>
    private const int SinglesToDoubles = 87;

    /// <summary>Opened once in a process, so that a second engine compiles nothing.</summary>
    private static readonly Dictionary<int, Card> Opened = [];

    public static GpuDevice[] List()
    {
        Start();
        Check(cuDeviceGetCount(out int count), "be listed");
        if (count == 0)
            throw NoDevice("The NVIDIA driver finds no card.");
        return [.. Enumerable.Range(0, count).Select(Describe)];
    }

    public static Card[] Open(IReadOnlyList<int>? indexes) => Array.ConvertAll(Select(List(), indexes), Open);

    /// <summary>The devices asked for, which must all be usable; or else every usable one.</summary>
    public static GpuDevice[] Select(GpuDevice[] all, IReadOnlyList<int>? indexes)
    {
        if (indexes is [])
            throw NoDevice("RsaEngineOptions.Devices names no GPU. Leave it null to use every one.");
        GpuDevice[] wanted = indexes is null ? all : [.. indexes.Distinct().Select(Named)];
        GpuDevice[] usable = Array.FindAll(wanted, device => device.UnusableReason is null);
        int needed = indexes is null ? 1 : wanted.Length;
        if (usable.Length >= needed)
            return usable;
        GpuDevice unusable = wanted.First(device => device.UnusableReason is not null);
        throw new GpuException(GpuProblem.TooOld, unusable.UnusableReason!);

        GpuDevice Named(int index) => all.ElementAtOrDefault(index)
            ?? throw NoDevice($"There is no GPU {index}: the driver finds {all.Length}, numbered from 0.");
    }

    public static string? UnusableReason(string name, Version capability, int driver)
    {
        if (capability.Major < 6)
            return $"{name} is too old: it has compute capability {capability}, and 6.0 is needed.";
        if (driver >= OldestDriver)
            return null;
        int major = driver / 1000, minor = driver % 1000 / 10;
        return $"The NVIDIA driver is too old: it has CUDA {major}.{minor}, and 11.0 is needed.";
    }

    public static CardTraits Traits(
        Version capability, int driver, int multiprocessors, int singlesToDoubles, int sharedBytes)
    {
        PtxTarget target = capability switch
        {
            { Major: 9, Minor: 0 } when driver >= WarpgroupDriver => PtxTarget.Sm90a,
            { Major: >= 8 } => PtxTarget.Sm80,
            _ => PtxTarget.Sm60,
        };
        bool fastDoubles = singlesToDoubles <= 2;
        return new(multiprocessors, target, fastDoubles, sharedBytes) { Generation = capability.Major };
    }

    private static GpuException NoDevice(string message) => new(GpuProblem.NoDevice, message);

    private static unsafe GpuDevice Describe(int index)
    {
        const int longestName = 256;
        int device = Device(index);
        byte* text = stackalloc byte[longestName];
        Check(cuDeviceGetName(text, longestName, device), "be listed");
        Check(cuDeviceTotalMem_v2(out nuint memory, device), "be listed");
        string name = Marshal.PtrToStringUTF8((nint)text)!;
        Version capability = new(Attribute(device, MajorVersion), Attribute(device, MinorVersion));
        return new(index, name, capability, (long)memory, UnusableReason(name, capability, DriverVersion()));
    }

    private static Card Open(GpuDevice found)
    {
        lock (Opened)
        {
            if (Opened.TryGetValue(found.Index, out Card? card))
                return card;
            int device = Device(found.Index);
            CardTraits traits = Traits(
                found.ComputeCapability,
                DriverVersion(),
                Attribute(device, Multiprocessors),
                Attribute(device, SinglesToDoubles),
                Attribute(device, MaxSharedBytes));
            return Opened[found.Index] = new CudaCard(found.Name, traits, device);
        }
    }

    private static int Device(int index)
    {
        Check(cuDeviceGet(out int device, index), "be listed");
        return device;
    }

    private static int Attribute(int device, int attribute)
    {
        Check(cuDeviceGetAttribute(out int value, attribute, device), "be listed");
        return value;
    }

    private static int DriverVersion()
    {
        Check(cuDriverGetVersion(out int version), "be listed");
        return version;
    }
}
