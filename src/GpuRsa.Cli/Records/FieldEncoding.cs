using System.Buffers;
using System.Buffers.Text;
using System.Text;
using System.Text.Unicode;

namespace GpuRsa.Cli.Records;

/// <summary>
/// How one value is spelled in a record. The framework's coders look up tables, so they are not constant in time.
/// </summary>
internal abstract class FieldEncoding
{
    public static FieldEncoding Base64 { get; } = new Base64Field();

    public static FieldEncoding Hex { get; } = new HexField();

    public static FieldEncoding Text { get; } = new TextField();

    /// <summary>The bytes themselves, with no line end.</summary>
    public static FieldEncoding Binary { get; } = new BinaryField();

    public virtual bool IsBlank(ReadOnlySpan<byte> field) => field[Ascii.Trim(field)].IsEmpty;

    /// <summary>May scribble on <paramref name="field"/>. The value is never longer than the field.</summary>
    public abstract RecordState Decode(Span<byte> field, Span<byte> value, out int length);

    /// <summary>Returns the field's length, which is at most twice the value's and two more.</summary>
    public abstract int Encode(ReadOnlySpan<byte> value, Span<byte> field);

    /// <summary>Whether a value is UTF-8 that every program takes for one line.</summary>
    public static bool IsOneLine(ReadOnlySpan<byte> value) => !value.ContainsAny("\n\r\0"u8) && Utf8.IsValid(value);

    /// <summary>Reads either alphabet, with or without padding. Writes the standard one, padded.</summary>
    private sealed class Base64Field : FieldEncoding
    {
        public override RecordState Decode(Span<byte> field, Span<byte> value, out int length)
        {
            Span<byte> padded = field[Ascii.Trim(field)];
            Span<byte> digits = padded.TrimEnd((byte)'=');
            digits.Replace((byte)'+', (byte)'-');
            digits.Replace((byte)'/', (byte)'_');
            OperationStatus status = Base64Url.DecodeFromUtf8(digits, value, out _, out length);

            // The decoder skips white space, which would join two columns into one value. A count catches that.
            bool allAreDigits = digits.Length == Base64Url.GetEncodedLength(length);
            int lengthIfPadded = (digits.Length + 3) / 4 * 4;
            bool paddingFits = padded.Length == digits.Length || padded.Length == lengthIfPadded;
            bool isBase64 = status == OperationStatus.Done && allAreDigits && paddingFits;
            return isBase64 ? RecordState.Item : RecordState.NotBase64;
        }

        public override int Encode(ReadOnlySpan<byte> value, Span<byte> field)
        {
            System.Buffers.Text.Base64.EncodeToUtf8(value, field, out _, out int length);
            return length;
        }
    }

    private sealed class HexField : FieldEncoding
    {
        public override RecordState Decode(Span<byte> field, Span<byte> value, out int length)
        {
            OperationStatus status = Convert.FromHexString(field[Ascii.Trim(field)], value, out _, out length);
            return status == OperationStatus.Done ? RecordState.Item : RecordState.NotHex;
        }

        public override int Encode(ReadOnlySpan<byte> value, Span<byte> field)
        {
            Convert.TryToHexStringLower(value, field, out int length);
            return length;
        }
    }

    private class BinaryField : FieldEncoding
    {
        public override bool IsBlank(ReadOnlySpan<byte> field) => field.IsEmpty;

        public override RecordState Decode(Span<byte> field, Span<byte> value, out int length)
        {
            length = Encode(field, value);
            return RecordState.Item;
        }

        public override int Encode(ReadOnlySpan<byte> value, Span<byte> field)
        {
            value.CopyTo(field);
            return value.Length;
        }
    }

    /// <summary>Refuses on the way in what could not be written on the way out.</summary>
    private sealed class TextField : BinaryField
    {
        public override RecordState Decode(Span<byte> field, Span<byte> value, out int length)
        {
            length = Encode(field, value);
            return IsOneLine(field) ? RecordState.Item : RecordState.NotText;
        }
    }
}
