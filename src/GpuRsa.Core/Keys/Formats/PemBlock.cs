namespace GpuRsa.Keys.Formats;

/// <summary>
/// One block of PEM text. The framework's reader follows RFC 7468 strictly, and pasted keys do not:
/// their line ends are lost, doubled or indented.
/// </summary>
internal sealed record PemBlock(string Label, string Body)
{
    public const string Begin = "-----BEGIN ";
    private const string End = "-----END ", Dashes = "-----";

    /// <summary>The block that stands for the text: its private key, or else its public key, or else its first certificate.</summary>
    public static PemBlock Choose(string text)
    {
        List<PemBlock> blocks = Split(text);
        return Only(blocks, "PRIVATE KEY") ?? Only(blocks, "PUBLIC KEY")
            ?? blocks.Find(block => block.Label.Contains("CERTIFICATE", StringComparison.Ordinal))
            ?? throw Refuse.Malformed("No key was recognized: the PEM holds neither a key nor a certificate.");
    }

    private static PemBlock? Only(List<PemBlock> blocks, string labelEnd) =>
        blocks.Where(block => block.Label.EndsWith(labelEnd, StringComparison.Ordinal)).Distinct().Take(2).ToArray() switch
        {
            [] => null,
            [var only] => only,
            _ => throw Refuse.Several("PEM"),
        };

    private static List<PemBlock> Split(string text)
    {
        int Find(string mark, int from) => text.IndexOf(mark, from, StringComparison.Ordinal) is >= 0 and var at ? at : throw Refuse.Truncated("PEM");

        List<PemBlock> blocks = [];
        for (int at = 0; (at = text.IndexOf(Begin, at, StringComparison.Ordinal)) >= 0;)
        {
            int label = at + Begin.Length, labelEnd = Find(Dashes, label), body = labelEnd + Dashes.Length;
            at = Find(End, body);
            blocks.Add(new(text[label..labelEnd].Trim(), text[body..at]));
        }
        return blocks;
    }
}
