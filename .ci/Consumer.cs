// A program that knows GpuRsa only as packages.
using System.Numerics;
using System.Security.Cryptography;
using GpuRsa;

using RsaPrivateKey key = RsaPrivateKey.Generate(2048);
using RsaEngine engine = RsaEngine.CreateMulticore();

using RsaBatch messages = RsaBatch.From(["one"u8.ToArray(), "two"u8.ToArray()]);
using RsaBatch ciphertexts = engine.Encrypt(key.PublicKey, messages, RSAEncryptionPadding.OaepSHA256);
using RsaBatch plaintexts = engine.Decrypt(key, ciphertexts, RSAEncryptionPadding.OaepSHA256);
ReadOnlySpan<byte> first = plaintexts[0];
bool allGood = Enumerable.Range(0, plaintexts.Count).All(plaintexts.Succeeded);

using RsaBatch signatures = engine.SignData(key, messages, HashAlgorithmName.SHA256, RSASignaturePadding.Pss);
bool[] valid = engine.VerifyData(key.PublicKey, messages, signatures, HashAlgorithmName.SHA256, RSASignaturePadding.Pss);
BigInteger[] powers = engine.ModPow([2, 3], 65537, 1_000_003);

using RSA platform = key.PublicKey.ToRSA();
bool right = allGood && first.SequenceEqual("one"u8) && valid is [true, true]
    && platform.VerifyData("two"u8, signatures[1], HashAlgorithmName.SHA256, RSASignaturePadding.Pss)
    && powers.SequenceEqual([BigInteger.ModPow(2, 65537, 1_000_003), BigInteger.ModPow(3, 65537, 1_000_003)]);
Console.WriteLine(right ? $"The packages work on {engine.Description}." : "A result is wrong.");
return right ? 0 : 1;
