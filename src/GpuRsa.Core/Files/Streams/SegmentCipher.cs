using System.Buffers.Binary;

namespace GpuRsa.Files.Streams;

/// <summary>
/// One direction of a payload that is cut into numbered units of one length, of which only the last may be shorter.
/// A segment is a run of units, and several segments are transformed at once.
/// </summary>
/// <param name="inputUnit">The length of a whole unit before.</param>
/// <param name="outputUnit">Its length after.</param>
internal abstract class SegmentCipher(int inputUnit, int outputUnit) : IDisposable
{
    protected const int PositionLength = sizeof(long) + 1;

    public int InputUnit => inputUnit;

    public int OutputUnit => outputUnit;

    /// <summary>How many segments are under way at once: being read, transformed or written.</summary>
    public abstract int Workers { get; }

    /// <summary>How many units the segment that starts at unit <paramref name="first"/> holds.</summary>
    public abstract int UnitsAt(long first);

    /// <summary>
    /// Returns how much it wrote. <paramref name="output"/> has a whole unit for each in the input, and at least one.
    /// </summary>
    /// <remarks>The input is empty only if the whole payload is.</remarks>
    public abstract int Transform(long first, bool isLast, ReadOnlySpan<byte> input, Span<byte> output);

    /// <summary>Wipes the key.</summary>
    public abstract void Dispose();

    /// <summary>
    /// Both formats tie a unit to its place by these last bytes of a nonce or a label: the unit's index, big-endian,
    /// and then 1 if it is the last unit, or else 0.
    /// </summary>
    protected static void WritePosition(long index, bool isLast, Span<byte> nonceOrLabel)
    {
        BinaryPrimitives.WriteInt64BigEndian(nonceOrLabel[^PositionLength..], index);
        nonceOrLabel[^1] = isLast ? (byte)1 : (byte)0;
    }
}
