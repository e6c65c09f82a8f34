// A root, four factories' authorities, and a certificate for each device.
// Arguments: a new folder, and the number of devices.
using System.Diagnostics;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;
using CertificateAuthority;
using GpuRsa;

const int Factories = 4;
string folder = args is [string named, ..] ? named : "certificates";
int count = args is [_, string given] ? int.Parse(given, provider: null) : 100_000;
if (Path.Exists(folder))
{
    Console.Error.WriteLine($"'{folder}' exists. Name a new folder.");
    return 1;
}

HashAlgorithmName hash = HashAlgorithmName.SHA256;
RSASignaturePadding padding = RSASignaturePadding.Pkcs1;
using RsaEngine engine = GpuEngine.CreateHybrid();

// The authorities. A real one stores its keys, and keeps the root's offline.
using RsaPrivateKey rootKey = RsaPrivateKey.Generate(3072, engine);
RsaPrivateKey[] factoryKeys = RsaPrivateKey.GenerateMany(2048, Factories, engine);
X509Certificate2 root = Authority("CN=Root", rootKey.PublicKey, issuer: null);
X509Certificate2[] factories = [.. factoryKeys.Select((key, i) => Authority($"CN=Factory {i}", key.PublicKey, root))];
X509Extension[][] extensions = [.. factories.Select(DeviceCertificate.Extensions)];
X500DistinguishedName[] names = [.. factories.Select(factory => factory.SubjectName)];

// Stand-ins for the public keys that the devices would send.
byte[][] deviceKeys = InParallel(count, _ =>
{
    using ECDsa key = ECDsa.Create(ECCurve.NamedCurves.nistP256);
    return key.ExportSubjectPublicKeyInfo();
});

// One call signs them all, each under its factory's key.
Stopwatch clock = Stopwatch.StartNew();
using RsaBatch bodies = RsaBatch.From(InParallel(count, Body));
RsaPrivateKey[] signingKeys = InParallel(count, i => factoryKeys[i % Factories]);
using RsaBatch signatures = engine.SignData(signingKeys, bodies, hash, padding);
string[] certificates = InParallel(count, i => DeviceCertificate.Pem(bodies[i], signatures[i]));
double rate = count / clock.Elapsed.TotalSeconds;

Directory.CreateDirectory(folder);
File.WriteAllLines(Path.Join(folder, "root.pem"), [root.ExportCertificatePem()]);
File.WriteAllLines(Path.Join(folder, "factories.pem"), factories.Select(factory => factory.ExportCertificatePem()));
File.WriteAllLines(Path.Join(folder, "devices.pem"), certificates);

// A tenth of them again, from the platform's RSA on every core.
using ThreadLocal<RSA[]> platform = new(() => [.. factoryKeys.Select(key => key.ToRSA())]);
clock.Restart();
string[] again = InParallel(count / 10, i =>
{
    byte[] body = Body(i);
    return DeviceCertificate.Pem(body, platform.Value![i % Factories].SignData(body, hash, padding));
});
double platformRate = again.Length / clock.Elapsed.TotalSeconds;
Console.WriteLine($"{count:N0} certificates at {rate:N0} a second; the platform's RSA, {platformRate:N0}");
return 0;

byte[] Body(int i) =>
    DeviceCertificate.Body($"device {i}", deviceKeys[i], names[i % Factories], extensions[i % Factories]);

// CreateSelfSigned would copy the private key to the platform. A signature generator only asks it to sign.
X509Certificate2 Authority(string name, RsaPublicKey key, X509Certificate2? issuer)
{
    using RSA subject = engine.AsRSA(key);
    CertificateRequest request = new(name, subject, hash, padding);
    int levelsBelow = issuer is null ? 1 : 0;
    request.CertificateExtensions.Add(X509BasicConstraintsExtension.CreateForCertificateAuthority(levelsBelow));
    request.CertificateExtensions.Add(new X509KeyUsageExtension(X509KeyUsageFlags.KeyCertSign, critical: true));
    request.CertificateExtensions.Add(new X509SubjectKeyIdentifierExtension(request.PublicKey, critical: false));
    if (issuer is not null)
        request.CertificateExtensions.Add(DeviceCertificate.AuthorityKeyId(issuer));

    using RSA signer = engine.AsRSA(rootKey);
    X509SignatureGenerator generator = X509SignatureGenerator.CreateForRSA(signer, padding);
    DateTimeOffset now = DateTimeOffset.UtcNow;
    byte[] serial = RandomNumberGenerator.GetBytes(16);
    X500DistinguishedName issuerName = issuer?.SubjectName ?? request.SubjectName; // The root issues its own.
    return request.Create(issuerName, generator, now.AddDays(-1), now.AddYears(5), serial);
}

static T[] InParallel<T>(int length, Func<int, T> make)
{
    T[] results = new T[length];
    Parallel.For(0, length, i => results[i] = make(i));
    return results;
}
