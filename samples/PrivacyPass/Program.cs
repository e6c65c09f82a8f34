// A Privacy Pass issuer, a client that asks it for tokens, and an origin that checks them.
// Arguments: the number of tokens.
using System.Buffers.Text;
using System.Diagnostics;
using System.Net;
using System.Security.Cryptography;
using System.Text.Json.Nodes;
using GpuRsa;
using PrivacyPass;

int count = args is [string given] ? int.Parse(given, provider: null) : 10_000;
using RsaEngine engine = GpuEngine.CreateHybrid();

// The issuer. Its key signs whatever it is sent, so it serves nothing else.
using BlindSigningKey issuerKey = BlindSigningKey.TakeOver(RsaPrivateKey.Generate(2048, engine), Issuer.Variant);
WebApplicationBuilder builder = WebApplication.CreateSlimBuilder();
builder.Logging.SetMinimumLevel(LogLevel.Warning);
await using WebApplication app = builder.Build();
app.MapIssuer(engine, issuerKey);
app.Urls.Add("http://127.0.0.1:0");
await app.StartAsync();

// The client learns the key from the directory.
using HttpClient http = new() { BaseAddress = new(app.Urls.Single()) };
JsonNode directory = JsonNode.Parse(await http.GetStringAsync(Issuer.DirectoryPath))!;
string requestUri = (string)directory["issuer-request-uri"]!;
byte[] tokenKey = Base64Url.DecodeFromChars((string)directory["token-keys"]![0]!["token-key"]!);
byte[] keyId = SHA256.HashData(tokenKey);
BlindPublicKey key = new(RsaPublicKey.Load(tokenKey), Issuer.Variant);

// An origin's challenge, by RFC 9577: the token type, the issuer's name, and no context or list of origins.
byte[] issuerName = [.. "issuer.example"u8];
byte[] challenge = [0, Issuer.TokenType, 0, (byte)issuerName.Length, .. issuerName, 0, 0, 0];
byte[] challengeHash = SHA256.HashData(challenge);

// A token is an input, which holds a random nonce, and a signature of that input. The issuer sees neither.
byte[] NewInput(int _) => [0, Issuer.TokenType, .. RandomNumberGenerator.GetBytes(32), .. challengeHash, .. keyId];
using RsaBatch inputs = RsaBatch.From(Enumerable.Range(0, count).Select(NewInput));
using BlindedBatch blinded = engine.Blind(key, inputs);

byte[][] responses = new byte[count][];
Stopwatch clock = Stopwatch.StartNew();
await Parallel.ForAsync(0, count, new ParallelOptions { MaxDegreeOfParallelism = 128 }, async (i, cancellation) =>
{
    using HttpResponseMessage response = await Post([0, Issuer.TokenType, keyId[^1], .. blinded.BlindedMessages[i]]);
    responses[i] = await response.EnsureSuccessStatusCode().Content.ReadAsByteArrayAsync(cancellation);
});
double rate = count / clock.Elapsed.TotalSeconds;
using RsaBatch blindSignatures = RsaBatch.From(responses);
using RsaBatch authenticators = engine.FinalizeBlinded(blinded, blindSignatures);

// The origin needs only ordinary PSS. It also compares the challenge, and remembers each nonce that has been spent.
using RSA origin = key.Key.ToRSA();
for (int i = 0; i < count; i++)
{
    if (!origin.VerifyData(inputs[i], authenticators[i], HashAlgorithmName.SHA384, RSASignaturePadding.Pss))
        throw new InvalidOperationException($"Token {i} does not verify.");
}

byte otherKeyId = (byte)~keyId[^1];
using HttpResponseMessage refusal = await Post([0, Issuer.TokenType, otherKeyId, .. blinded.BlindedMessages[0]]);
if (refusal.StatusCode != HttpStatusCode.UnprocessableContent)
    throw new InvalidOperationException("A request for another key was not refused.");
Console.WriteLine($"{count:N0} valid tokens at {rate:N0} a second over HTTP; the platform's RSA cannot sign blind");

Task<HttpResponseMessage> Post(byte[] request) => http.PostAsync(requestUri, new ByteArrayContent(request)
{
    Headers = { ContentType = new("application/private-token-request") },
});
