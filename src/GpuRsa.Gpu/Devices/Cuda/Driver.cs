using System.Reflection;
using System.Runtime.InteropServices;

namespace GpuRsa.Gpu.Devices.Cuda;

/// <summary>
/// The calls into NVIDIA's driver. ILGPU compiles our kernels, but its runtime cannot run them: it hides why a driver
/// is unusable, serves one thread at a time, and cannot ask for more than 48 KB of shared memory.
/// </summary>
internal static unsafe partial class Driver
{
    /// <summary>What a query returns while commands are still running. It is no failure.</summary>
    public const int NotReady = 600;

    /// <summary>Stands for the driver's file, whose name depends on the system. See <see cref="Load"/>.</summary>
    private const string Library = "cuda-driver";

    /// <summary>Values of the driver's CUresult.</summary>
    private const int OutOfMemory = 2, StubLibrary = 34, NoDevice = 100, UnsupportedPtx = 222;

    // These are temporary: another process holds the card, or a daemon that the driver needs is not ready or is full.
    private const int DeviceUnavailable = 46, SystemNotReady = 802;
    private const int MpsConnectionFailed = 805, MpsNotReady = 807, MpsClientsFull = 808, MpsConnectionsFull = 809;

    /// <summary>Zero if no driver is installed.</summary>
    private static readonly Lazy<nint> Handle = new(Load);

    public static void Start()
    {
        if (Handle.Value == 0)
            throw new GpuException(GpuProblem.NoDriver, "No NVIDIA driver is installed.");
        Check(cuInit(0), "start");
    }

    /// <summary>Throws unless a call succeeded.</summary>
    /// <param name="status">What it returned.</param>
    /// <param name="action">Follows "could not".</param>
    public static void Check(int status, string action)
    {
        if (status == 0)
            return;
        _ = cuGetErrorString(status, out byte* text);
        throw Failure(status, action, Marshal.PtrToStringUTF8((nint)text) ?? "unknown error");
    }

    public static GpuException Failure(int status, string action, string description)
    {
        string cause = $"{description} (CUDA error {status})";
        string failed = $"The GPU could not {action}: {cause}.";
        bool isBusy = status
            is DeviceUnavailable or SystemNotReady
            or MpsConnectionFailed or MpsNotReady or MpsClientsFull or MpsConnectionsFull;
        return status switch
        {
            StubLibrary =>
                new(GpuProblem.NoDriver, "No NVIDIA driver is installed, only the CUDA toolkit's stub of one."),
            NoDevice => new(GpuProblem.NoDevice, "The NVIDIA driver finds no card."),
            UnsupportedPtx => new(GpuProblem.TooOld, $"The NVIDIA driver is too old: {cause}."),
            OutOfMemory => new(GpuProblem.OutOfMemory, failed) { IsTemporary = true },
            _ => new(GpuProblem.DeviceError, failed) { IsTemporary = isBusy },
        };
    }

    [LibraryImport(Library)]
    public static partial int cuDriverGetVersion(out int version);

    [LibraryImport(Library)]
    public static partial int cuDeviceGetCount(out int count);

    [LibraryImport(Library)]
    public static partial int cuDeviceGet(out int device, int index);

    [LibraryImport(Library)]
    public static partial int cuDeviceGetName(byte* name, int length, int device);

    [LibraryImport(Library)]
    public static partial int cuDeviceGetAttribute(out int value, int attribute, int device);

    [LibraryImport(Library)]
    public static partial int cuDeviceTotalMem_v2(out nuint bytes, int device);

    [LibraryImport(Library)]
    public static partial int cuDevicePrimaryCtxRetain(out nint context, int device);

    [LibraryImport(Library)]
    public static partial int cuCtxPushCurrent_v2(nint context);

    [LibraryImport(Library)]
    public static partial int cuCtxPopCurrent_v2(out nint context);

    [LibraryImport(Library, StringMarshalling = StringMarshalling.Utf8)]
    public static partial int cuModuleLoadData(out nint module, string ptx);

    [LibraryImport(Library, StringMarshalling = StringMarshalling.Utf8)]
    public static partial int cuModuleGetFunction(out nint function, nint module, string name);

    [LibraryImport(Library)]
    public static partial int cuFuncSetAttribute(nint function, int attribute, int value);

    [LibraryImport(Library)]
    public static partial int cuFuncGetAttribute(out int value, int attribute, nint function);

    [LibraryImport(Library)]
    public static partial int cuMemAlloc_v2(out ulong address, nuint bytes);

    [LibraryImport(Library)]
    public static partial int cuMemFree_v2(ulong address);

    [LibraryImport(Library)]
    public static partial int cuMemHostAlloc(out byte* address, nuint bytes, uint flags);

    [LibraryImport(Library)]
    public static partial int cuMemFreeHost(byte* address);

    [LibraryImport(Library)]
    public static partial int cuMemcpyHtoDAsync_v2(ulong to, byte* from, nuint bytes, nint stream);

    [LibraryImport(Library)]
    public static partial int cuMemcpyDtoHAsync_v2(byte* to, ulong from, nuint bytes, nint stream);

    [LibraryImport(Library)]
    public static partial int cuMemsetD32Async(ulong address, uint value, nuint words, nint stream);

    [LibraryImport(Library)]
    public static partial int cuStreamCreate(out nint stream, uint flags);

    [LibraryImport(Library)]
    public static partial int cuStreamDestroy_v2(nint stream);

    [LibraryImport(Library)]
    public static partial int cuStreamQuery(nint stream);

    [LibraryImport(Library)]
    public static partial int cuStreamWaitEvent(nint stream, nint mark, uint flags);

    [LibraryImport(Library)]
    public static partial int cuEventCreate(out nint mark, uint flags);

    [LibraryImport(Library)]
    public static partial int cuEventRecord(nint mark, nint stream);

    [LibraryImport(Library)]
    public static partial int cuEventSynchronize(nint mark);

    [LibraryImport(Library)]
    public static partial int cuEventDestroy_v2(nint mark);

    [LibraryImport(Library)]
    public static partial int cuLaunchKernel(nint function, int gridX, int gridY, int gridZ, int groupX, int groupY,
        int groupZ, int sharedBytes, nint stream, void** arguments, void** extra);

    private static nint Load()
    {
        Assembly assembly = typeof(Driver).Assembly;
        NativeLibrary.SetDllImportResolver(assembly, (name, _, _) => name == Library ? Handle.Value : 0);
        bool found = OperatingSystem.IsWindows()
            ? NativeLibrary.TryLoad("nvcuda.dll", assembly, DllImportSearchPath.System32, out nint handle)
            : NativeLibrary.TryLoad("libcuda.so.1", out handle);
        return found ? handle : 0;
    }

    [LibraryImport(Library)]
    private static partial int cuInit(uint flags);

    [LibraryImport(Library)]
    private static partial int cuGetErrorString(int status, out byte* text);
}
