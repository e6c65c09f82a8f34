using System.Runtime.InteropServices;
using System.Security.Cryptography;

namespace GpuRsa.Cpu.Lanes;

/// <summary>
/// Memory for secrets: zeroed, aligned for any vector, never moved, and wiped all at once. A pointer into it does not
/// keep it from the garbage collector. Its owner does, by disposing of it after the pointers' last use.
/// </summary>
/// <param name="blockSize">The least that it asks of the heap at a time.</param>
internal sealed unsafe class Arena(int blockSize = 0) : IDisposable
{
    private const int Alignment = 64;

    private readonly List<byte[]> _blocks = [];

    /// <summary>The block that is being handed out, and how many of its bytes have been.</summary>
    private int _block, _used;

    public IReadOnlyList<byte[]> Blocks => _blocks;

    public T* Take<T>(int count) where T : unmanaged => (T*)Take(count * sizeof(T));

    public Span<byte> TakeBytes(int count) => new(Take(count), count);

    /// <summary>Wipes all that was taken, which can then be taken again.</summary>
    public void Dispose()
    {
        for (int i = 0; i <= _block && i < _blocks.Count; i++)
            CryptographicOperations.ZeroMemory(i < _block ? _blocks[i] : _blocks[i].AsSpan(0, _used));
        (_block, _used) = (0, 0);
    }

    // Not generic, so that a new process compiles it once.
    private void* Take(int bytes)
    {
        int size = bytes + Alignment; // Enough to hold the bytes after rounding their start up.
        while (_block < _blocks.Count && _blocks[_block].Length - _used < size)
            (_block, _used) = (_block + 1, 0);
        if (_block == _blocks.Count)
            _blocks.Add(GC.AllocateArray<byte>(Math.Max(size, blockSize), pinned: true));
        nint start = Marshal.UnsafeAddrOfPinnedArrayElement(_blocks[_block], _used);
        _used += size;
        return (void*)((start + Alignment - 1) & -Alignment);
    }
}
