using System.Diagnostics;
using System.Numerics;
using System.Runtime.InteropServices;
using GpuRsa.Gpu.Families;
using static GpuRsa.Gpu.Devices.Cuda.Driver;

namespace GpuRsa.Gpu.Devices.Cuda;

/// <summary>A stream on a real card.</summary>
/// <remarks>
/// Its staging memory is pinned, which means that the system never moves it or swaps it out. The card can then copy it
/// by itself while kernels run, and the driver keeps no copy of its own.
///
/// It has two of the driver's streams. Commands go to the main one, but for launches that are
/// <see cref="Order.Aside"/>. The two run independently, except where one is made to wait for the other.
/// </remarks>
internal sealed unsafe class CudaStream : CardStream
{
    /// <summary>A stream's flag: it does not wait for other code's work on the default stream.</summary>
    private const uint NonBlocking = 1;

    /// <summary>Flags of an event, which marks a point in a stream for the host or another stream to await.</summary>
    private const uint SleepWhileWaiting = 1, NoTiming = 2;

    private const int SmallestBuffer = 1 << 20;

    /// <summary>
    /// The driver puts a short upload into its own command buffer, which we could not wipe. So none is short.
    /// </summary>
    private const int ShortestUpload = 256 << 10;

    /// <summary>Waking from sleep takes about 0.2 ms, which matters little after a longer wait than this.</summary>
    private static readonly TimeSpan LongestPoll = TimeSpan.FromMilliseconds(3);

    private readonly CudaCard _card;
    private readonly nint _mainStream, _sideStream;
    private readonly nint _idleEvent, _orderEvent;
    private bool _hasWorkAside;
    private byte* _staging;
    private ulong _device;
    private int _stagingBytes, _deviceWords;

    public CudaStream(CudaCard card)
    {
        _card = card;
        using CudaCard.Current current = card.Enter();
        Check(cuStreamCreate(out _mainStream, NonBlocking), "open a stream");
        Check(cuStreamCreate(out _sideStream, NonBlocking), "open a stream");
        Check(cuEventCreate(out _orderEvent, NoTiming), "open a stream");
        Check(cuEventCreate(out _idleEvent, NoTiming | SleepWhileWaiting), "open a stream");
    }

    public override Span<byte> Staging => new(_staging, _stagingBytes);

    public override void Reserve(int stagingBytes, int deviceWords)
    {
        using CudaCard.Current current = _card.Enter();
        if (stagingBytes > _stagingBytes)
        {
            FreeStaging();
            int bytes = Grown(stagingBytes);
            Check(cuMemHostAlloc(out byte* staging, (nuint)bytes, flags: 0), "pin memory");
            _staging = staging;
            _stagingBytes = bytes;
            Staging.Clear();
        }
        if (deviceWords > _deviceWords)
        {
            FreeDevice();
            int words = Grown(deviceWords);
            Check(cuMemAlloc_v2(out ulong device, sizeof(uint) * (nuint)words), "get memory");
            _device = device;
            _deviceWords = words;
            try
            {
                Clear(words);
            }
            catch
            {
                FreeDevice(); // Kernels count on zeros, so a later call must not find this buffer.
                throw;
            }
        }
    }

    public override void Upload(int bytes)
    {
        using CudaCard.Current current = _card.Enter();
        int length = Math.Max(bytes, ShortestUpload);
        Staging[bytes..length].Clear();
        Check(cuMemcpyHtoDAsync_v2(_device, _staging, (nuint)length, _mainStream), "take its input");
    }

    public override void Launch(Launch launch)
    {
        nint function = _card.Function(launch.Code);
        using CudaCard.Current current = _card.Enter();

        // Every kernel takes a view of the buffer and a struct. The driver wants the address of each, and copies them.
        using PinnedGCHandle<object> pin = new(launch.Arguments);
        ulong* view = stackalloc[] { _device, (ulong)_deviceWords }; // As ILGPU lays out an ArrayView.
        void** arguments = stackalloc[] { view, pin.GetAddressOfObjectData() };

        int status = cuLaunchKernel(
            function,
            gridX: launch.Groups, gridY: launch.Halves, gridZ: 1,
            groupX: launch.Code.Threads, groupY: 1, groupZ: 1,
            sharedBytes: sizeof(uint) * launch.Code.SharedWords,
            StreamFor(launch.Order), arguments, extra: null);
        Check(status, "launch a kernel");
    }

    public override void Download(int start, int end)
    {
        Debug.Assert(start <= end && end <= _stagingBytes);
        using CudaCard.Current current = _card.Enter();
        int status = cuMemcpyDtoHAsync_v2(_staging + start, _device + (ulong)start, (nuint)(end - start), _mainStream);
        Check(status, "return its results");
    }

    public override void Clear(int words)
    {
        using CudaCard.Current current = _card.Enter();
        Rejoin(); // After a failure, a kernel that is aside could otherwise write after the wipe.
        Check(cuMemsetD32Async(_device, value: 0, (nuint)words, _mainStream), "wipe its memory");
    }

    public override void Poll()
    {
        using CudaCard.Current current = _card.Enter();
        long start = Stopwatch.GetTimestamp();
        int status;
        do
            status = cuStreamQuery(_mainStream);
        while (status == NotReady && Stopwatch.GetElapsedTime(start) < LongestPoll);

        // The query may be the call that learns of an earlier command's failure.
        if (status != NotReady)
            Check(status, "finish its work");
    }

    public override void Wait()
    {
        using CudaCard.Current current = _card.Enter();
        Rejoin();
        Check(cuEventRecord(_idleEvent, _mainStream), "finish its work");
        Check(cuEventSynchronize(_idleEvent), "finish its work");
    }

    public override void Dispose()
    {
        try
        {
            using CudaCard.Current current = _card.Enter();
            FreeStaging();
            FreeDevice();
            _ = cuEventDestroy_v2(_idleEvent);
            _ = cuEventDestroy_v2(_orderEvent);
            _ = cuStreamDestroy_v2(_mainStream);
            _ = cuStreamDestroy_v2(_sideStream);
        }
        catch (GpuException)
        {
            // A lost card's memory goes with the process.
        }
    }

    /// <summary>
    /// Rounds a size up, by at most a quarter once it is large, so that growing batches seldom pay for an allocation.
    /// </summary>
    private static int Grown(int size)
    {
        int powerOfTwoBelow = 1 << BitOperations.Log2((uint)size);
        int step = Math.Max(SmallestBuffer, powerOfTwoBelow / 4);
        return Script.RoundUp(size, step);
    }

    private nint StreamFor(Order order)
    {
        if (order == Order.Rejoining)
            Rejoin();
        if (order != Order.Aside)
            return _mainStream;
        MakeWait(_sideStream, on: _mainStream);
        _hasWorkAside = true;
        return _sideStream;
    }

    private void Rejoin()
    {
        if (_hasWorkAside)
            MakeWait(_mainStream, on: _sideStream);
        _hasWorkAside = false;
    }

    /// <summary>The wait is for what the other stream holds now, so the event can be used again at once.</summary>
    private void MakeWait(nint waiter, nint on)
    {
        Check(cuEventRecord(_orderEvent, on), "order its work");
        Check(cuStreamWaitEvent(waiter, _orderEvent, flags: 0), "order its work");
    }

    private void FreeStaging()
    {
        if (_stagingBytes > 0)
            _ = cuMemFreeHost(_staging);
        _stagingBytes = 0;
    }

    private void FreeDevice()
    {
        if (_deviceWords > 0)
            _ = cuMemFree_v2(_device);
        _deviceWords = 0;
    }
}
