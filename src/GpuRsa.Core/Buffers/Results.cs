using System.Security.Cryptography;

namespace GpuRsa.Buffers;

/// <summary>Where a job writes: a slot and a status for each item, and a length too if it decrypts.</summary>
internal readonly ref struct Results(Span<byte> slots, Span<bool> succeeded, Span<int> lengths = default)
{
    public Span<byte> Slots { get; } = slots;
    public Span<bool> Succeeded { get; } = succeeded;
    public Span<int> Lengths { get; } = lengths;

    /// <summary>Leaves nothing of a call that did not finish.</summary>
    public void Discard()
    {
        CryptographicOperations.ZeroMemory(Slots);
        Succeeded.Clear();
        Lengths.Clear();
    }
}
