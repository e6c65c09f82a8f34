WebApplicationBuilder builder = WebApplication.CreateSlimBuilder();
builder.Logging.ClearProviders();
await using WebApplication app = builder.Build();

// The examples.

HashAlgorithmName sha256 = HashAlgorithmName.SHA256;
using RSA platform = key.ToRSA();
using RSA otherPlatform = other.ToRSA();
Check(plaintexts[0].SequenceEqual("one"u8));
Check(valid is [true, true] && both is [true, true] && good is [true, true]);
Check(platform.VerifyData("two"u8, signatures[1], sha256, RSASignaturePadding.Pss));
Check(otherPlatform.VerifyData("two"u8, mixed[1], sha256, RSASignaturePadding.Pss));
Check(platform.VerifyData("a request"u8, signature, sha256, RSASignaturePadding.Pss));
Check(message.SequenceEqual("one"u8));
Check(platform.VerifyData("a token"u8, signed, sha256, RSASignaturePadding.Pkcs1));
Check(certificate is { Subject: "CN=example", HasPrivateKey: false });

using RSA issuer = published.Key.ToRSA();
Check(issuer.VerifyData(blinded.PreparedMessages[0], tokens[0], HashAlgorithmName.SHA384, RSASignaturePadding.Pss));

Check(!succeeded.Contains(false));
Check(powers.SequenceEqual([BigInteger.ModPow(2, 65537, 1_000_003), BigInteger.ModPow(3, 65537, 1_000_003)]));
Check(each.SequenceEqual([32 % 11, 2187]));
Check(File.ReadAllText("report.txt") == "a report");

app.Urls.Add("http://127.0.0.1:0");
await app.StartAsync();
using HttpClient http = new();
using HttpResponseMessage reply = await http.PostAsync($"{app.Urls.Single()}/encrypt", new StringContent("a body"));
using MemoryStream body = new();
EncryptedFile.Open(reply.Content.ReadAsStream()).Decrypt(engine, [key], body);
Check(body.ToArray().SequenceEqual("a body"u8));
