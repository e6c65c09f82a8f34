using System.Diagnostics;
using System.Security.Cryptography;

namespace GpuRsa.Cli.Records;

/// <summary>Decoded values, end to end, until they are copied into a batch.</summary>
internal sealed class Column(FieldEncoding encoding, int maxCount)
{
    private const int FullLength = 16 << 20;

    // The system gives a page its memory only once it is written, so a short input uses little of this.
    private readonly byte[] _bytes =
        GC.AllocateUninitializedArray<byte>(FullLength + RecordReader.MaxLength, pinned: true);
    private readonly int[] _lengths = new int[maxCount];
    private int _count, _length;

    /// <summary>How far any value has ever reached, even one that failed, and so how much is to be wiped.</summary>
    private int _written;

    /// <summary>Until it is full, any record fits.</summary>
    public bool IsFull => _length >= FullLength;

    /// <summary>Adds the field's value, if it has one.</summary>
    public RecordState Add(Span<byte> field)
    {
        Debug.Assert(!IsFull && field.Length <= RecordReader.MaxLength);
        _written = Math.Max(_written, _length + field.Length);
        RecordState state = encoding.Decode(field, _bytes.AsSpan(_length), out int length);
        if (state == RecordState.Item)
        {
            _lengths[_count++] = length;
            _length += length;
        }
        return state;
    }

    public void RemoveLast() => _length -= _lengths[--_count];

    /// <summary>
    /// Moves the values to a batch. Their bytes stay here until others replace them, or <see cref="Wipe"/>.
    /// </summary>
    public RsaBatch Drain()
    {
        RsaBatch batch = RsaBatch.From(_bytes.AsSpan(0, _length), _lengths.AsSpan(0, _count));
        (_count, _length) = (0, 0);
        return batch;
    }

    public void Wipe() => CryptographicOperations.ZeroMemory(_bytes.AsSpan(0, _written));
}
