using System.Security.Cryptography;

namespace GpuRsa.Tests.Cli.Records;

public sealed class BatchPeerTests : BatchSandbox
{
    /// <summary>Prints the plaintext of its second argument, and then a ciphertext of its third.</summary>
    private const string JavaProgram = """
        import java.nio.file.*;
        import java.security.*;
        import java.security.interfaces.RSAPrivateCrtKey;
        import java.security.spec.*;
        import java.util.Base64;
        import javax.crypto.Cipher;

        class Oaep {
            public static void main(String[] args) throws Exception {
                KeyFactory keys = KeyFactory.getInstance("RSA");
                var key = (RSAPrivateCrtKey) keys.generatePrivate(
                    new PKCS8EncodedKeySpec(Files.readAllBytes(Path.of(args[0]))));
                Cipher cipher = Cipher.getInstance("RSA/ECB/OAEPWithSHA-256AndMGF1Padding");
                cipher.init(Cipher.DECRYPT_MODE, key);
                System.out.println(new String(cipher.doFinal(Base64.getDecoder().decode(args[1]))));
                cipher.init(Cipher.ENCRYPT_MODE,
                    keys.generatePublic(new RSAPublicKeySpec(key.getModulus(), key.getPublicExponent())));
                System.out.println(Base64.getEncoder().encodeToString(cipher.doFinal(args[2].getBytes())));
            }
        }
        """;

    [Theory]
    [InlineData("", "rsa_padding_mode:oaep rsa_oaep_md:sha256")]
    [InlineData(" --hash sha384 --mgf1-hash sha1 --label 00Ff",
        "rsa_padding_mode:oaep rsa_oaep_md:sha384 rsa_mgf1_md:sha1 rsa_oaep_label:00ff")]
    [InlineData(" --padding pkcs1", "rsa_padding_mode:pkcs1")]
    public void CiphertextsCrossWithOpenSsl(string ours, string theirs)
    {
        byte[] message = [0, 10, 255, 13];
        Box.Write("message", message);
        string ciphertext = Convert.ToBase64String(OpenSsl("-encrypt -inkey key.pem -in message", theirs));
        Assert.Equal("AAr/DQ==\n", Batch(ciphertext, "decrypt -i key.pem" + ours).Succeeds().Text);

        Box.Write("ours", Batch(message, "encrypt -R key.pub --encoding binary" + ours).Succeeds().Bytes);
        Assert.Equal(message, OpenSsl("-decrypt -inkey key.pem -in ours", theirs));

        Box.Write("rewrapped",
            Convert.FromBase64String(Batch(ciphertext, "rewrap -i key.pem -R new.pub" + ours).Succeeds().Text));
        Assert.Equal(message, OpenSsl("-decrypt -inkey new.pem -in rewrapped", theirs));
    }

    [Theory]
    [InlineData("SHA256", "", "rsa_padding_mode:pss rsa_pss_saltlen:digest")]
    [InlineData(
        "SHA512", " --hash sha512 --mgf1-hash sha1", "rsa_padding_mode:pss rsa_pss_saltlen:digest rsa_mgf1_md:sha1")]
    [InlineData("SHA384", " --hash sha384 --padding pkcs1", "rsa_padding_mode:pkcs1")]
    [InlineData("SHA3-256", " --hash sha3-256 --padding pkcs1", "rsa_padding_mode:pkcs1")]
    public void SignaturesCrossWithOpenSsl(string hashName, string ours, string theirs)
    {
        Assert.SkipUnless(hashName != "SHA3-256" || SHA3_256.IsSupported, "This platform has no SHA-3.");
        byte[] hash = CryptographicOperations.HashData(new(hashName), "a\tb"u8);
        Box.Write("hash", hash);
        theirs = $"digest:{hashName} {theirs}";
        (string, string)[] forms = [("a\tb", "--text"), (Convert.ToHexString(hash), "--prehashed")];
        foreach ((string input, string form) in forms)
        {
            string options = $"{form} --encoding hex{ours}";
            Box.Write("ours",
                Convert.FromHexString(Assert.Single(Lines(Batch(input, $"sign -i key.pem {options}").Succeeds()))));
            OpenSsl("-verify -inkey key.pem -in hash -sigfile ours", theirs);

            // The longest salt is OpenSSL's default.
            byte[] signature =
                OpenSsl("-sign -inkey key.pem -in hash", theirs.Replace(":digest", ":max", StringComparison.Ordinal));
            Assert.Equal("valid\n",
                Batch($"{input}\t{Convert.ToHexString(signature)}", $"verify -R key.pub {options}").Succeeds().Text);
        }
    }

    [Fact]
    public void JavasOaepTakesSha1ForItsMask()
    {
        Box.Write("Oaep.java", JavaProgram);
        Box.Write("key.der", Key.Export(PrivateKeyFormat.Pkcs8Der));
        string ours = Assert.Single(Lines(Batch("to Java", "encrypt -R key.pub --text --mgf1-hash sha1").Succeeds()));
        Outcome java = Box.RunPeer("java", "Oaep.java", "key.der", ours, "from Java").Succeeds();
        string[] theirs = java.Text.ReplaceLineEndings("\n").Split('\n');
        Assert.Equal("to Java", theirs[0]);
        Assert.Equal("from Java\n", Batch(theirs[1], "decrypt -i key.pem --text --mgf1-hash sha1").Succeeds().Text);
        Batch(theirs[1], "decrypt -i key.pem --text").Fails("--mgf1-hash");
    }

    private byte[] OpenSsl(string arguments, string keyOptions)
    {
        IEnumerable<string> options = keyOptions.Split(' ').SelectMany(option => (string[])["-pkeyopt", option]);
        return Box.RunPeer("openssl", ["pkeyutl", .. arguments.Split(' '), .. options]).Succeeds().Bytes;
    }
}
