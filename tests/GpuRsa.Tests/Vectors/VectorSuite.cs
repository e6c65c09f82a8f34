using System.Buffers.Text;
using System.IO.Compression;
using System.Numerics;
using System.Security.Cryptography;
using System.Text;
using System.Text.Json;
using System.Text.Json.Nodes;
using GpuRsa.Buffers;
using GpuRsa.Keys;
using GpuRsa.Padding.Hashing;
using GpuRsa.Tests.Engine;
using GpuRsa.Tests.Keys;
using static GpuRsa.Tests.Engine.Usual;

namespace GpuRsa.Tests.Vectors;

public sealed class SequentialVectors() : VectorSuite(TestEngines.Sequential);

public sealed class MulticoreVectors() : VectorSuite(TestEngines.Multicore);

/// <summary>Every published case but those for SHA-224, which .NET lacks. The engine must take weak keys.</summary>
public abstract class VectorSuite(RsaEngine engine)
{
    [Fact]
    public void OaepFromRsaLaboratories()
    {
        OaepPadding padding = new(HashAlgorithmName.SHA1);
        foreach (Case[] cases in Batches("rsa-labs/oaep-vect.txt", "Encryption", 60))
        {
            RsaPrivateKey key = cases[0].PrivateKey();
            Assert.Equal(Column(cases, "Msg"), engine.Decrypt(key, Batch(cases, "Encryption"), padding).Take());

            byte[] blocks = new byte[cases.Length * key.PublicKey.BlockSize];
            bool[] succeeded = [.. cases.Select(_ => true)];
            Items messages = new(Batch(cases, "Msg"), 0, cases.Length);
            Rows seeds = AsRows(Column(cases, "Seed"));
            padding.Encode(messages, succeeded, seeds, new(blocks, cases.Length, key.PublicKey.BlockSize));
            engine.ApplyPublic(key.PublicKey, blocks, blocks, succeeded);
            Assert.Equal(Column(cases, "Encryption"), blocks.Chunk(key.PublicKey.BlockSize));
        }
    }

    [Fact]
    public void Pkcs1EncryptionFromRsaLaboratories()
    {
        foreach (Case[] cases in Batches("rsa-labs/pkcs1v15crypt-vectors.txt", "Encryption", 300))
        {
            RsaPrivateKey key = cases[0].PrivateKey();
            EncryptionPadding padding = EncryptionPadding.Pkcs1ImplicitRejection;
            Assert.Equal(Column(cases, "Msg"), engine.Decrypt(key, Batch(cases, "Encryption"), padding).Take());

            byte[] blocks = [.. cases.SelectMany(one => (byte[])[0, 2, .. one.Bytes("Seed"), 0, .. one.Bytes("Msg")])];
            engine.ApplyPublic(key.PublicKey, blocks, blocks, new bool[cases.Length]);
            Assert.Equal(Column(cases, "Encryption"), blocks.Chunk(key.PublicKey.BlockSize));
        }
    }

    [Theory, InlineData("rsa-labs/pkcs1v15sign-vectors.txt", 300), InlineData("nist/SigGen15_186-2.txt", 200)]
    public void Pkcs1Signing(string file, int count)
    {
        foreach (Case[] cases in Batches(file, "S", count))
        {
            (RsaPrivateKey key, HashAlgorithmName hash) = (cases[0].PrivateKey(), new(cases[0]["SHAAlg"]));
            RsaBatch messages = Batch(cases, "Msg");
            Assert.Equal(Column(cases, "S"), engine.SignData(key, messages, hash, Pkcs1).Take());
            Assert.DoesNotContain(false, engine.VerifyData(key.PublicKey, messages, Batch(cases, "S"), hash, Pkcs1));
        }
    }

    [Theory, InlineData("rsa-labs/pss-vect.txt", 60), InlineData("nist/SigGenPSS_186-2.txt", 200)]
    public void PssSigning(string file, int count)
    {
        PssPadding padding = new(saltLength: 20);
        foreach (Case[] cases in Batches(file, "S", count))
        {
            RsaPrivateKey key = cases[0].PrivateKey();
            HashFunction hash = HashFunction.From(new(cases[0]["SHAAlg"]));
            bool[] valid = engine.VerifyData(key.PublicKey, Batch(cases, "Msg"), Batch(cases, "S"), hash.Name, padding);
            Assert.DoesNotContain(false, valid);

            byte[] blocks = new byte[cases.Length * key.PublicKey.BlockSize];
            Rows digests = AsRows([.. cases.Select(one => hash.Hash(one.Bytes("Msg")))]);
            Rows salts = AsRows(Column(cases, "SaltVal"));
            padding.Encode(key.PublicKey, hash, digests, salts, new(blocks, cases.Length, key.PublicKey.BlockSize));
            engine.ApplyPrivate(key, blocks, blocks, new bool[cases.Length]);
            Assert.Equal(Column(cases, "S"), blocks.Chunk(key.PublicKey.BlockSize));
        }
    }

    [Theory, InlineData("nist/SigVer15_186-3.rsp", false), InlineData("nist/SigVerPSS_186-3.rsp", true)]
    public void VerificationFromNist(string file, bool pss)
    {
        foreach (Case[] cases in Batches(file, "Result", 216))
        {
            // The file writes an empty salt as 00.
            int saltLength = !pss || cases[0]["SaltVal"] == "00" ? 0 : cases[0].Bytes("SaltVal").Length;
            SignaturePadding[] paddings = pss
                ? [new PssPadding(saltLength), new PssPadding(PssPadding.AnySaltLength)]
                : [RSASignaturePadding.Pkcs1];
            foreach (SignaturePadding padding in paddings)
            {
                bool[] valid = engine.VerifyData(
                    cases[0].PublicKey(), Batch(cases, "Msg"), Batch(cases, "S"), new(cases[0]["SHAAlg"]), padding);
                Assert.Equal(cases.Select(one => one["Result"] == "P"), valid);
            }
        }
    }

    [Fact]
    public void JoseSignaturesFromRfc7520()
    {
        using RsaPrivateKey key = RsaPrivateKey.LoadFile(VectorFiles.PathOf("rfc7520/3_4.rsa_private_key.json"));
        RsaPublicKey publicKey = RsaPublicKey.LoadFile(VectorFiles.PathOf("rfc7520/3_3.rsa_public_key.json"));
        static (RsaBatch Input, byte[] Signature) Signing(string file)
        {
            JsonNode signing = Jose(file)["signing"]!;
            return (RsaBatch.From([Encoding.ASCII.GetBytes((string)signing["sig-input"]!)]), Decode(signing["sig"]));
        }

        (RsaBatch input, byte[] signature) = Signing("4_1.rsa_v15_signature.json");
        Assert.Equal([signature], engine.SignData(key, input, HashAlgorithmName.SHA256, Pkcs1).Take());
        bool[] Verify(HashAlgorithmName hash, RSASignaturePadding padding) =>
            engine.VerifyData(publicKey, input, RsaBatch.From([signature]), hash, padding);
        Assert.Equal([true], Verify(HashAlgorithmName.SHA256, Pkcs1));
        (input, signature) = Signing("4_2.rsa-pss_signature.json");
        Assert.Equal([true], Verify(HashAlgorithmName.SHA384, RSASignaturePadding.Pss));
    }

    [Theory]
    [InlineData("5_1.key_encryption_using_rsa_v15_and_aes-hmac-sha2.json", false)]
    [InlineData("5_2.key_encryption_using_rsa-oaep_with_aes-gcm.json", true)]
    public void JoseKeyEncryptionFromRfc7520(string file, bool oaep)
    {
        JsonNode example = Jose(file);
        using RsaPrivateKey key = RsaPrivateKey.Load(example["input"]!["key"]!.ToJsonString());
        using RsaBatch ciphertext = RsaBatch.From([Decode(example["encrypting_key"]!["encrypted_key"])]);
        EncryptionPadding padding = oaep ? RSAEncryptionPadding.OaepSHA1 : EncryptionPadding.Pkcs1ImplicitRejection;
        Assert.Equal([Decode(example["generated"]!["cek"])], engine.Decrypt(key, ciphertext, padding).Take());
    }

    [Theory]
    [InlineData("PSS-Randomized", BlindSignatureVariant.Sha384PssRandomized)]
    [InlineData("PSSZERO-Randomized", BlindSignatureVariant.Sha384PssZeroRandomized)]
    [InlineData("PSS-Deterministic", BlindSignatureVariant.Sha384PssDeterministic)]
    [InlineData("PSSZERO-Deterministic", BlindSignatureVariant.Sha384PssZeroDeterministic)]
    public void BlindSignaturesFromRfc9474(string name, BlindSignatureVariant variant)
    {
        string path = VectorFiles.PathOf("rfc9474/test_vectors_rfc9474.json.gz");
        using GZipStream json = new(File.OpenRead(path), CompressionMode.Decompress);
        Case one = new(JsonSerializer.Deserialize<Dictionary<string, string>[]>(json)!
            .Single(fields => fields["name"] == $"RSABSSA-SHA384-{name}")
            .ToDictionary(field => field.Key, field => field.Value.Replace("0x", "", StringComparison.Ordinal)));
        using BlindSigningKey key = BlindSigningKey.TakeOver(RsaPrivateKey.FromParameters(one.Parameters()), variant);
        Assert.Equal(one.Bytes("msg_prefix").Length, key.PublicKey.PrefixLength);
        Assert.Equal(one.Bytes("salt").Length, key.PublicKey.SaltLength);

        int length = key.PublicKey.Key.BlockSize;
        BigInteger inverse = TestKeys.Number(one.Bytes("inv"));
        byte[] factor = TestKeys.Bytes(KeyAlgebra.InverseVarTime(inverse, key.PublicKey.Key.Modulus), length);
        using RsaBatch salts = new(1, key.PublicKey.SaltLength);
        one.Bytes("salt").CopyTo(salts.BytesOf(0));
        using BlindedBatch blinded =
            engine.BlindCore(key.PublicKey, Batch([one], "input_msg"), salts, RsaBatch.From(factor, length), default);
        Assert.Equal(one.Bytes("blinded_msg"), blinded.BlindedMessages[0]);
        Assert.Equal([one.Bytes("blind_sig")], engine.SignBlinded(key, blinded.BlindedMessages).Take());
        Assert.Equal([one.Bytes("sig")], engine.FinalizeBlinded(blinded, Batch([one], "blind_sig")).Take());
    }

    /// <summary>The cases by key and hash, once their number is seen to be right.</summary>
    private static IEnumerable<Case[]> Batches(string file, string lastField, int count)
    {
        Case[] cases = [.. VectorFiles.Read(file, lastField).Where(one => one["SHAAlg"] != "SHA224")];
        Assert.Equal(count, cases.Length);
        return cases.GroupBy(one => (one["n"], one["e"], one["SHAAlg"]), (_, batch) => batch.ToArray());
    }

    private static byte[][] Column(Case[] cases, string field) => [.. cases.Select(one => one.Bytes(field))];

    private static RsaBatch Batch(Case[] cases, string field) => RsaBatch.From(Column(cases, field));

    private static Rows AsRows(byte[][] items) =>
        new(items.SelectMany(item => item).ToArray(), items.Length, items[0].Length);

    private static JsonNode Jose(string file) =>
        JsonNode.Parse(File.ReadAllText(VectorFiles.PathOf($"rfc7520/{file}")))!;

    private static byte[] Decode(JsonNode? text) => Base64Url.DecodeFromChars((string)text!);
}
