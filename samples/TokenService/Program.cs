// A token service for many tenants, and a client that tries it. Arguments: the number of tokens to time.
using System.Buffers.Text;
using System.Diagnostics;
using System.Security.Cryptography;
using System.Text;
using GpuRsa;
using Microsoft.IdentityModel.JsonWebTokens;
using Microsoft.IdentityModel.Tokens;
using TokenService;

const int TenantCount = 100;
int count = args is [string given] ? int.Parse(given, provider: null) : 20_000;
using RsaEngine engine = GpuEngine.CreateHybrid();
RsaPrivateKey[] firstKeys = RsaPrivateKey.GenerateMany(2048, TenantCount, engine);
Tenant[] tenants = [.. firstKeys.Select((key, i) => new Tenant($"tenant{i}", engine, key))];

// The service. A real one authenticates its callers, and stores its keys.
WebApplicationBuilder builder = WebApplication.CreateSlimBuilder();
builder.Logging.SetMinimumLevel(LogLevel.Warning);
await using WebApplication app = builder.Build();
foreach (Tenant tenant in tenants)
{
    app.MapGet($"/{tenant.Name}/jwks.json", () => Results.Text(tenant.Jwks, "application/jwk-set+json"));
    app.MapPost($"/{tenant.Name}/token", (string subject) => tenant.IssueAsync(subject));
}
app.Urls.Add("http://127.0.0.1:0");
await app.StartAsync();

// A stock client, which knows only the published keys. A token outlives one rotation, and not two.
using HttpClient http = new() { BaseAddress = new(app.Urls.Single()) };
string early = await RequestToken();
tenants[0].Rotate();
Require(await IsValid(await RequestToken(), "tenant0"), "A token under the new key validates");
Require(await IsValid(early, "tenant0"), "A token under the old key still validates");
Require(!await IsValid(early, "tenant1"), "Another tenant's keys do not fit");
tenants[0].Rotate();
Require(!await IsValid(early, "tenant0"), "A second rotation ends the first key");

// Many requests at once, each under its tenant's key.
Stopwatch clock = Stopwatch.StartNew();
Task<string> Issue(int i) => tenants[i % TenantCount].IssueAsync($"user{i}");
string[] tokens = await Task.WhenAll(Enumerable.Range(0, count).Select(Issue));
double rate = count / clock.Elapsed.TotalSeconds;

// A gateway checks all their signatures in one call, with a key for each. It would go on to check their claims.
RsaKeyList[] published = await Task.WhenAll(tenants.Select(async tenant => RsaKeyList.Load(await Jwks(tenant.Name))));
RsaPublicKey KeyFor(string token, int i) => published[i % TenantCount].Find(new JsonWebToken(token).Kid)!.PublicKey;
RsaPublicKey[] keys = [.. tokens.Select(KeyFor)];
using RsaBatch signed = RsaBatch.From(tokens.Select(SignedPart));
using RsaBatch signatures = RsaBatch.From(tokens.Select(Signature));
bool[] valid = engine.VerifyData(keys, signed, signatures, HashAlgorithmName.SHA256, RSASignaturePadding.Pkcs1);
Require(!valid.Contains(false), $"All {count:N0} tokens verify");

// The same tokens from the platform's RSA, on every core.
RSA[] platform = [.. tenants.Select(tenant => tenant.Key.ToRSA())];
clock.Restart();
Parallel.For(0, TenantCount, t =>
{
    for (int i = t; i < count; i += TenantCount)
    {
        byte[] token = tenants[t].HeaderAndClaims(tenants[t].Key.PublicKey, $"user{i}");
        platform[t].SignData(token, HashAlgorithmName.SHA256, RSASignaturePadding.Pkcs1);
    }
});
double platformRate = count / clock.Elapsed.TotalSeconds;
Console.WriteLine($"{rate:N0} tokens a second for {TenantCount} tenants; the platform's RSA, {platformRate:N0}");

Task<string> Jwks(string tenant) => http.GetStringAsync($"/{tenant}/jwks.json");

async Task<string> RequestToken()
{
    using HttpResponseMessage response = await http.PostAsync("/tenant0/token?subject=someone", content: null);
    return await response.EnsureSuccessStatusCode().Content.ReadAsStringAsync();
}

async Task<bool> IsValid(string token, string keysOf)
{
    IList<SecurityKey> issuerKeys = new JsonWebKeySet(await Jwks(keysOf)).GetSigningKeys();
    TokenValidationParameters rules =
        new() { IssuerSigningKeys = issuerKeys, ValidIssuer = "tenant0", ValidAudience = "api" };
    return (await new JsonWebTokenHandler().ValidateTokenAsync(token, rules)).IsValid;
}

// A token is "header.claims.signature", and what is signed is the text before the last dot.
static byte[] SignedPart(string token) => Encoding.ASCII.GetBytes(token[..token.LastIndexOf('.')]);

static byte[] Signature(string token) => Base64Url.DecodeFromChars(token.Split('.')[2]);

static void Require(bool holds, string claim)
{
    if (!holds)
        throw new InvalidOperationException($"Not so: {claim}");
    Console.WriteLine(claim);
}
