using System.Collections.Concurrent;
using System.Security.Cryptography;
using System.Text.RegularExpressions;

namespace GpuRsa.Tests.Vectors;

/// <summary>One case: the latest value of every field that its file has named so far.</summary>
internal sealed class Case(Dictionary<string, string> fields)
{
    private static readonly ConcurrentDictionary<string, RsaPrivateKey> PrivateKeys = new();

    public string this[string name] => fields[name];

    public byte[] Bytes(string name) =>
        Convert.FromHexString(fields[name].Length % 2 == 0 ? fields[name] : "0" + fields[name]);

    public RsaPublicKey PublicKey() =>
        RsaPublicKey.FromParameters(new() { Modulus = Bytes("n"), Exponent = Bytes("e") });

    /// <summary>Shared, since finding the primes of a key that comes without them is slow.</summary>
    public RsaPrivateKey PrivateKey() =>
        PrivateKeys.GetOrAdd(fields["n"] + fields["d"], _ => RsaPrivateKey.FromParameters(Parameters()));

    public RSAParameters Parameters() => new()
    {
        Modulus = Bytes("n"),
        Exponent = Bytes("e"),
        D = Bytes("d"),
        P = fields.ContainsKey("p") ? Bytes("p") : null,
        Q = fields.ContainsKey("q") ? Bytes("q") : null,
    };
}

/// <summary>Reads the published vectors from the folder that GPURSA_VECTORS names.</summary>
internal static partial class VectorFiles
{
    // In the v1.5 files the private exponent is the second "Exponent", which replaces the first.
    private static readonly Dictionary<string, string> ShortNames = new()
    {
        ["RSA modulus n"] = "n",
        ["Modulus"] = "n",
        ["RSA public exponent e"] = "e",
        ["Public exponent"] = "e",
        ["RSA private exponent d"] = "d",
        ["Exponent"] = "d",
        ["Prime p"] = "p",
        ["Prime 1"] = "p",
        ["Prime q"] = "q",
        ["Prime 2"] = "q",
        ["Message"] = "Msg",
        ["Message to be encrypted"] = "Msg",
        ["Message to be signed"] = "Msg",
        ["Salt"] = "SaltVal",
        ["Signature"] = "S",
    };

    public static string PathOf(string name)
    {
        string? folder = Environment.GetEnvironmentVariable("GPURSA_VECTORS");
        Assert.SkipWhen(string.IsNullOrEmpty(folder), "GPURSA_VECTORS does not name the folder of published vectors.");
        return Path.Join(folder, name);
    }

    /// <summary>
    /// The cases of a file from RSA Laboratories or NIST, each of which ends with the field <paramref name="last"/>.
    /// </summary>
    public static List<Case> Read(string name, string last)
    {
        Regex pattern = name.StartsWith("nist/", StringComparison.Ordinal) ? NistField() : RsaLabsField();
        Dictionary<string, string> fields = new() { ["SHAAlg"] = "SHA1" };
        List<Case> cases = [];
        foreach (Match match in pattern.Matches(File.ReadAllText(PathOf(name)).ReplaceLineEndings("\n")))
        {
            string field = ShortNames.GetValueOrDefault(match.Groups[1].Value, match.Groups[1].Value);
            fields[field] = string.Concat(match.Groups[2].Value.Where(char.IsAsciiLetterOrDigit));
            if (field == last)
                cases.Add(new(new(fields)));
        }
        return cases;
    }

    [GeneratedRegex(@"^(\w+) = (\w+)", RegexOptions.Multiline)]
    private static partial Regex NistField();

    [GeneratedRegex(@"^# ([^:\n]+): *\n([0-9a-f \n]+)", RegexOptions.Multiline)]
    private static partial Regex RsaLabsField();
}
