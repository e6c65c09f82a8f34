using System.Text;
using GpuRsa.Files.Schemes;
using GpuRsa.Files.Streams;

namespace GpuRsa.Files.Age;

/// <summary>One recipient's part of an age header.</summary>
/// <param name="Arguments">The first line after its arrow: words of visible ASCII, with one space between.</param>
/// <param name="Body">What the following lines encode.</param>
internal sealed record Stanza(string Arguments, ReadOnlyMemory<byte> Body)
{
    public string Kind =>
        Arguments.IndexOf(' ', StringComparison.Ordinal) is >= 0 and int space ? Arguments[..space] : Arguments;

    public bool IsRsa => Kind == Scheme.RsaKind;

    public FileRecipient Recipient =>
        IsRsa ? new(Kind, tag: Arguments[(Kind.Length + 1)..], 8 * Body.Length) : new(Kind, tag: null, keySize: null);

    public static Stanza For(WrappedKey wrapped) => new(ArgumentsFor(wrapped.Recipient), wrapped.Block);

    /// <summary>A key's tag is the first four bytes of its hash, so two keys may share one by chance.</summary>
    public static string ArgumentsFor(RsaPublicKey key) =>
        $"{Scheme.RsaKind} {CanonicalBase64.EncodeUnpadded(key.SshHash[..4])}";

    public void AppendTo(StringBuilder header)
    {
        header.Append("-> ").Append(Arguments).Append('\n');
        string body = CanonicalBase64.EncodeUnpadded(Body.Span);
        // The last line is short, even if that makes it empty.
        for (int at = 0; at <= body.Length; at += CanonicalBase64.LineLength)
            header.Append(body, at, Math.Min(CanonicalBase64.LineLength, body.Length - at)).Append('\n');
    }
}
