using System.Security.Cryptography;
using GpuRsa.Server.Access;
using GpuRsa.Server.Keys;

namespace GpuRsa.Server.Configuration;

/// <summary>Reads the member "clients".</summary>
internal static class ClientsSection
{
    private static readonly Dictionary<string, Rights> RightsByName = new()
    {
        ["sign"] = Rights.Sign,
        ["verify"] = Rights.Verify,
        ["encrypt"] = Rights.Encrypt,
        ["decrypt"] = Rights.Decrypt,
        ["rewrap"] = Rights.Rewrap,
        ["datakey"] = Rights.Datakey,
    };

    public static ClientTable Read(Member clients, KeyRing keys, List<string> warnings)
    {
        List<(byte[], Client)> entries = [];
        Dictionary<string, string> owners = new(StringComparer.OrdinalIgnoreCase);
        foreach (Member member in clients.Members())
        {
            member.AllowOnly("token_sha256", "allow", "metrics");
            bool readsMetrics = member.Optional("metrics")?.Flag() ?? false;
            Client client = new(member.Name, ReadGrants(member.Optional("allow"), keys, warnings), readsMetrics);
            foreach (Member hash in member.Required("token_sha256").Elements())
            {
                entries.Add((ReadHash(hash), client));
                if (!owners.TryAdd(hash.Text(), client.Name))
                    throw hash.Fault($"is already a token of '{owners[hash.Text()]}'");
            }
        }
        return new(entries);
    }

    /// <summary>No complaint repeats the value, which may be the token itself.</summary>
    private static byte[] ReadHash(Member hash)
    {
        string hex = hash.Text();
        if (hex.Length != 2 * SHA256.HashSizeInBytes || !hex.All(char.IsAsciiHexDigit))
            throw hash.Fault("must be a token's SHA-256 in 64 hex digits, as 'gpursa-server token' prints it");
        if (hex.Equals(Token.HashInHex(""), StringComparison.OrdinalIgnoreCase))
            throw hash.Fault("is the hash of an empty token");
        return Convert.FromHexString(hex);
    }

    private static Dictionary<string, Rights> ReadGrants(Member? allow, KeyRing keys, List<string> warnings)
    {
        Dictionary<string, Rights> grants = [];
        foreach (Member grant in allow?.Members() ?? [])
        {
            if (grant.Name != Client.EveryKey && !NamedKey.IsName(grant.Name))
                throw grant.Fault($"must be the name of a key, or \"{Client.EveryKey}\"");

            // Only a warning. A fault would reject the reload that deletes a key, and so keep that key in service.
            if (grant.Name != Client.EveryKey && !keys.ByName.ContainsKey(grant.Name))
                warnings.Add(grant.Describe("there is no such key, so the grant allows nothing"));

            Rights granted = Rights.None;
            foreach (Member name in grant.Elements())
            {
                if (!RightsByName.TryGetValue(name.Text(), out Rights right))
                    throw name.Fault($"must be one of {string.Join(", ", RightsByName.Keys)}");
                granted |= right;
            }
            grants.Add(grant.Name, granted);
        }
        return grants;
    }
}
