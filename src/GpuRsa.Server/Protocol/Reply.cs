using System.Buffers.Text;
using System.Globalization;
using System.Text.Encodings.Web;
using System.Text.Json;
using GpuRsa.Server.Buffers;
using Microsoft.AspNetCore.Http;

namespace GpuRsa.Server.Protocol;

/// <summary>
/// A reply, held whole until its request is in the audit log. Its JSON is written in pieces: nearly all of it is
/// base64, which needs no escapes and which a general writer would scan and copy again.
/// </summary>
internal sealed class Reply : IDisposable
{
    private readonly WipedBuffer _buffer = new();

    public int Status { get; set; } = StatusCodes.Status200OK;

    /// <summary>
    /// What partial_failure_response_code asks for. It is sent in place of <see cref="Status"/> but never logged, or a
    /// caller could make a batch that got results look like a refusal in the audit log.
    /// </summary>
    public int? CallersStatus { get; set; }

    public string ContentType { get; set; } = "application/json";

    public ReadOnlyMemory<byte> Bytes => _buffer.Memory;

    public void Reserve(int bytes) => _buffer.Reserve(bytes);

    /// <summary>Starts Vault's envelope. The value of its member "data" comes next.</summary>
    public void StartEnvelope(Guid requestId)
    {
        Raw("{\"request_id\":\""u8);
        Format(requestId);
        Raw("\",\"lease_id\":\"\",\"renewable\":false,\"lease_duration\":0,\"data\":"u8);
    }

    public void EndEnvelope() =>
        Raw(",\"wrap_info\":null,\"warnings\":null,\"auth\":null,\"mount_type\":\"transit\"}\n"u8);

    /// <summary>Replaces whatever was written.</summary>
    public void Fail(int status, string message)
    {
        _buffer.Clear();
        Status = status;
        CallersStatus = null;
        ContentType = "application/json";
        Raw("{\"errors\":["u8);
        Quoted(message);
        Raw("]}\n"u8);
    }

    public void Raw(ReadOnlySpan<byte> json) => _buffer.Append(json);

    public void Quoted(string text)
    {
        Raw("\""u8);
        Raw(JsonEncodedText.Encode(text, JavaScriptEncoder.UnsafeRelaxedJsonEscaping).EncodedUtf8Bytes);
        Raw("\""u8);
    }

    /// <summary>A number or an id.</summary>
    public void Format<T>(T value) where T : IUtf8SpanFormattable
    {
        const int Longest = 36;
        value.TryFormat(_buffer.GetSpan(Longest), out int written, format: default, CultureInfo.InvariantCulture);
        _buffer.Advance(written);
    }

    /// <summary>A string of padded base64.</summary>
    public void Encoded(ReadOnlySpan<byte> bytes)
    {
        Raw("\""u8);
        Encode(bytes, jws: false);
        Raw("\""u8);
    }

    /// <summary>A signature or a ciphertext, as the string "vault:vN:…".</summary>
    public void Versioned(int version, ReadOnlySpan<byte> bytes, bool jws = false)
    {
        Raw("\"vault:v"u8);
        Format(version);
        Raw(":"u8);
        Encode(bytes, jws);
        Raw("\""u8);
    }

    public void Dispose() => _buffer.Dispose();

    private void Encode(ReadOnlySpan<byte> bytes, bool jws)
    {
        Span<byte> room = _buffer.GetSpan(Base64.GetMaxEncodedToUtf8Length(bytes.Length));
        int written;
        if (jws)
            written = Base64Url.EncodeToUtf8(bytes, room);
        else
            Base64.EncodeToUtf8(bytes, room, out _, out written);
        _buffer.Advance(written);
    }
}
