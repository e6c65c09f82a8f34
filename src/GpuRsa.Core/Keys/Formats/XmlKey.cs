using System.Security.Cryptography;
using System.Xml;

namespace GpuRsa.Keys.Formats;

/// <summary>
/// XML Signature's RSAKeyValue, as .NET writes it, or a serialized RSAParameters, which has the same children.
/// </summary>
internal static class XmlKey
{
    private const string Form = "XML key";
    private const int MaxDepth = 64;
    private static readonly string[] Names = ["Modulus", "Exponent", "P", "Q", "DP", "DQ", "InverseQ", "D"];

    public static ParsedKey Read(string text)
    {
        byte[]?[] numbers = new byte[Names.Length][];
        try
        {
            // With no DTD, no entity is expanded or fetched. A prefix may have been declared outside this element.
            using XmlTextReader reader =
                new(new StringReader(text)) { DtdProcessing = DtdProcessing.Prohibit, Namespaces = false };
            while (!reader.EOF)
            {
                if (reader.Depth > MaxDepth)
                    throw Refuse.TooDeep("XML", MaxDepth);
                int index = reader.NodeType == XmlNodeType.Element
                    ? Array.IndexOf(Names, reader.Name.Split(':')[^1])
                    : -1;
                if (index < 0)
                    reader.Read();
                else if (numbers[index] is not null)
                    throw Refuse.Several("XML");
                else if (reader.ReadElementContentAsString() is { Length: > 0 } digits)
                    numbers[index] = Base64Text.Decode(digits, Form);
            }
        }
        catch (XmlException)
        {
            throw Refusal();
        }
        return new(new()
        {
            Modulus = numbers[0] ?? throw Refuse.NoKey(),
            Exponent = numbers[1],
            P = numbers[2],
            Q = numbers[3],
            DP = numbers[4],
            DQ = numbers[5],
            InverseQ = numbers[6],
            D = numbers[7],
        }, "XML");
    }

    public static RsaKeyException Refusal() =>
        Refuse.Malformed("The XML key is damaged or truncated: it is not well formed, or it has a DTD.");

    /// <remarks>Leading zeros stay, since .NET on Windows wants every number at its full width.</remarks>
    public static string Write(RSAParameters key)
    {
        byte[]?[] numbers = [key.Modulus, key.Exponent, key.P, key.Q, key.DP, key.DQ, key.InverseQ, key.D];
        IEnumerable<string> elements = Names.Zip(numbers)
            .Where(element => element.Second is not null)
            .Select(element => $"<{element.First}>{Convert.ToBase64String(element.Second!)}</{element.First}>");
        return $"<RSAKeyValue>{string.Concat(elements)}</RSAKeyValue>";
    }
}
