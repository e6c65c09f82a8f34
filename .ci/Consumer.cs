// A program that knows GpuRsa only as packages.
using System.Numerics;
using System.Security.Cryptography;
using GpuRsa;

using RsaPrivateKey key = RsaPrivateKey.Generate(2048);
using RsaEngine engine = RsaEngine.CreateMulticore();

using RsaBatch messages = RsaBatch.From(["one"u8.ToArray(), "two"u8.ToArray()]);
using RsaBatch ciphertexts = engine.Encrypt(key.PublicKey, messages, RSAEncryptionPadding.OaepSHA256);
using RsaBatch plaintexts = engine.Decrypt(key, ciphertexts, RSAEncryptionPadding.OaepSHA256);
bool decrypts = plaintexts[0].SequenceEqual("one"u8) && plaintexts[1].SequenceEqual("two"u8);

HashAlgorithmName sha256 = HashAlgorithmName.SHA256;
using RsaBatch signatures = engine.SignData(key, messages, sha256, RSASignaturePadding.Pss);
using RSA platform = key.PublicKey.ToRSA();
bool signs = platform.VerifyData("two"u8, signatures[1], sha256, RSASignaturePadding.Pss);
bool verifies = engine.VerifyData(key.PublicKey, messages, signatures, sha256, RSASignaturePadding.Pss) is [true, true];

BigInteger[] powers = engine.ModPow([2, 3], 65537, 1_000_003);
bool raises = powers.SequenceEqual([BigInteger.ModPow(2, 65537, 1_000_003), BigInteger.ModPow(3, 65537, 1_000_003)]);

bool right = decrypts && signs && verifies && raises;
Console.WriteLine(right ? $"The packages work on {engine.Description}." : "A result is wrong.");
return right ? 0 : 1;
