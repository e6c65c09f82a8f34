using GpuRsa;

using RsaEngine engine = RsaEngine.CreateMulticore();
using RsaPrivateKey current = RsaPrivateKey.Generate(2048);
using RsaPrivateKey next = RsaPrivateKey.Generate(2048);

// An issuer on loopback.
string kid = "2025-12";
WebApplicationBuilder builder = WebApplication.CreateSlimBuilder();
builder.Logging.ClearProviders();
await using WebApplication app = builder.Build();
app.MapGet("/", () => RsaKeyList.ExportJwks([(next.PublicKey, "2025-11"), (current.PublicKey, kid)]));
app.Urls.Add("http://127.0.0.1:0");
await app.StartAsync();
string jwksUri = app.Urls.Single();
using HttpClient http = new();

// The examples.

Check(key.PublicKey.KeySize == 3072);
Check(keys.Length > 1 && keys.DistinctBy(each => each.PublicKey.Modulus).Count() == keys.Length);
Check(signer?.Modulus == current.PublicKey.Modulus);

using RsaKeyList published = RsaKeyList.Load(jwks);
Check(published.Select(entry => entry.KeyId).SequenceEqual(["2026-01", next.PublicKey.Thumbprint]));
