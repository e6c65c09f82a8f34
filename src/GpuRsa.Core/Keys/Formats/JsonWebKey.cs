using System.Buffers.Text;
using System.Security.Cryptography;
using System.Text.Json;

namespace GpuRsa.Keys.Formats;

/// <summary>A JSON Web Key, or a set with one RSA key in it (RFC 7517; RFC 7518, section 6.3).</summary>
internal static class JsonWebKey
{
    private const string Form = "JWK";

    public static ParsedKey Read(string text)
    {
        try
        {
            using JsonDocument document = JsonDocument.Parse(text, new() { AllowTrailingCommas = true, CommentHandling = JsonCommentHandling.Skip });
            JsonElement root = document.RootElement;
            if (root.ValueKind == JsonValueKind.Object && root.TryGetProperty("keys", out JsonElement set))
                root = set;
            JsonElement[] keys = root.ValueKind == JsonValueKind.Array ? [.. root.EnumerateArray()] : [root];
            return keys
                .Where(key => "RSA".Equals(Member(key, "kty")?.Trim(), StringComparison.OrdinalIgnoreCase))
                .Aggregate((ParsedKey?)null, (seen, key) => ParsedKey.Same(seen, ReadOne(key), "JWK set"))
                ?? throw (keys is [var first, ..] && Member(first, "kty") is { } type
                    ? Refuse.NotRsa(type == "OKP" ? Member(first, "crv") ?? type : type)
                    : Refuse.NoKey());
        }
        catch (Exception e) when (e is JsonException or InvalidOperationException) // The latter: a member of the wrong type.
        {
            throw Refuse.Malformed("The JWK is damaged or truncated: it is not the JSON of a key.");
        }
    }

    public static string Write(RSAParameters key)
    {
        IEnumerable<string> members = ((string[])["n", "e", "d", "p", "q", "dp", "dq", "qi"])
            .Zip([key.Modulus, key.Exponent, .. key.Secrets()])
            .Where(member => member.Second is not null)
            .Select(member => $",\"{member.First}\":\"{Base64Url.EncodeToString(member.Second.Digits())}\"");
        return $"{{\"kty\":\"RSA\"{string.Concat(members)}}}";
    }

    private static ParsedKey ReadOne(JsonElement key)
    {
        byte[]? Number(string name) => Member(key, name) is { Length: > 0 } text ? Base64Text.Decode(text, Form) : null;

        if (key.TryGetProperty("oth", out JsonElement others) && others.ValueKind == JsonValueKind.Array && others.GetArrayLength() > 0)
            throw Refuse.MultiPrime();
        return new(new()
        {
            Modulus = Number("n"),
            Exponent = Number("e"),
            D = Number("d"),
            P = Number("p"),
            Q = Number("q"),
            DP = Number("dp"),
            DQ = Number("dq"),
            InverseQ = Number("qi"),
        }, Form);
    }

    private static string? Member(JsonElement key, string name) => key.TryGetProperty(name, out JsonElement value) ? value.GetString() : null;
}
