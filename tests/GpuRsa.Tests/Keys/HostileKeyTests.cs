using System.Formats.Asn1;
using System.Globalization;
using System.Numerics;
using System.Text;
using CsCheck;
using GpuRsa.Keys.Formats;
using GpuRsa.Keys.Passwords;
using static GpuRsa.Tests.Keys.KeyFixtures;

namespace GpuRsa.Tests.Keys;

public sealed class HostileKeyTests
{
    // For a campaign, GPURSA_MUTATIONS raises the number of inputs that each parser gets.
    internal static readonly int Mutations =
        int.Parse(Environment.GetEnvironmentVariable("GPURSA_MUTATIONS") ?? "1500", CultureInfo.InvariantCulture);

    private static readonly string[] LockedSshCiphers = ["aes256-ctr", "aes128-cbc", "aes256-gcm"];

    /// <summary>Bytes that mean something to one of the parsers.</summary>
    private static readonly Gen<byte> Telling = Gen.OneOf<byte>(
        [.. "\0\x01\x02\x03\x04\x06\x30\x7F\n \"\\:,<>{}[]-=A9"u8, (byte)0x80, (byte)0x82, (byte)0x84, (byte)0xFF]);

    [Theory]
    [InlineData("written/private.der", "written/private.pkcs1-der", "written/public.der", "foreign/public.request")]
    [InlineData("foreign/private.pbes2", "binary:foreign/private.pbe-3des")]
    [InlineData(
        "foreign/private.pfx", "foreign/private.pfx-open", "foreign/private.pfx-rc2-empty-password",
        "foreign/public.pfx")]
    [InlineData("written/private.pem", "foreign/public.certificate", "foreign/private.dek-info")]
    [InlineData("binary:foreign/private.openssh")]
    [InlineData("written/public.ssh", "foreign/public.rfc4716", "foreign/public.ssh-certificate")]
    [InlineData("foreign/private.ppk3", "foreign/private.ppk2-aes", "foreign/private.ppk3-argon2")]
    [InlineData("written/private.jwk", "written/public.jwk")]
    [InlineData("written/private.xml", "written/public.xml")]
    [InlineData("foreign/private.capi")]
    public void MutantIsRefusedInOneLineOrIsTheSameKey(params string[] names) => Mutate(names, Mutations);

    [Fact] // Each of these costs a round of bcrypt.
    public void SoIsAMutantOfALockedOpenSshKey() =>
        Mutate([.. LockedSshCiphers.Select(cipher => $"binary:foreign/private.openssh-{cipher}")], Mutations / 25);

    [Theory]
    [InlineData("written/private.der"), InlineData("foreign/private.pfx"), InlineData("foreign/private.capi")]
    [InlineData("foreign/private.openssh")]
    [InlineData("written/public.ssh"), InlineData("written/public.jwk"), InlineData("written/public.xml")]
    [InlineData("foreign/public.rfc4716")]
    public void NoCutGivesAnotherKey(string name)
    {
        byte[] whole = Bytes(name);
        for (int length = 0; length < whole.Length; length++)
        {
            if (TryLoad(whole[..length]) is { } key)
                Assert.Equal((65537, TestKeys.Modulus(Bits(name))), (key.PublicKey.Exponent, key.PublicKey.Modulus));
        }
    }

    [Fact]
    public void OneMegabyteIsTheLimit()
    {
        string padded = Text("written/public.pem").PadRight(1 << 20);
        Assert.Equal(2048, RsaPublicKey.Load(Encoding.ASCII.GetBytes(padded)).KeySize);
        Assert.Equal(RsaKeyProblem.PastLimit, Refusal(Encoding.ASCII.GetBytes(padded + " ")));
        Assert.Equal(RsaKeyProblem.PastLimit, ProblemOf(() => RsaPublicKey.Load(padded + " ")));
        if (!OperatingSystem.IsWindows())
            Assert.Equal(RsaKeyProblem.PastLimit, ProblemOf(() => RsaPublicKey.LoadFile("/dev/zero")));
    }

    [Theory]
    [InlineData("foreign/private.pbes2"), InlineData("binary:foreign/private.pbe-3des")]
    [InlineData("foreign/public.pfx")]
    public void EachIterationCountIsBounded(string name)
    {
        // The fixtures ask for 2 iterations, and show that number nowhere else.
        byte[] original = Seed(name);
        int counts = 0;
        for (; WithHugeCount(original, counts) is var hostile && !hostile.SequenceEqual(original); counts++)
            Assert.Equal(RsaKeyProblem.PastLimit, Refusal(hostile));
        Assert.Equal(name.EndsWith("pfx", StringComparison.Ordinal) ? 2 : 1, counts);
    }

    [Fact]
    public void EachLimitOnWorkHoldsForAWholeFile()
    {
        Action<PasswordWork>[] halves =
        [
            work => work.Add(2_500_000),
            work => work.AddBcrypt(512),
            work => work.AddArgon2(Argon2Kind.Argon2id, kibibytes: 1 << 16, passes: 16, lanes: 1),
        ];
        Assert.All(halves, addHalf =>
        {
            PasswordWork work = new();
            addHalf(work);
            addHalf(work);
            Assert.Equal(RsaKeyProblem.PastLimit, Assert.Throws<RsaKeyException>(() => addHalf(work)).Problem);
        });
    }

    [Theory]
    [InlineData("pbkdf", -1, RsaKeyProblem.Malformed), InlineData("pbkdf", 0, RsaKeyProblem.Malformed)]
    [InlineData("pbkdf", 1, null), InlineData("pbkdf", 5_000_000, null)]
    [InlineData("pbkdf", 5_000_001, RsaKeyProblem.PastLimit)]
    [InlineData("bcrypt", 0, RsaKeyProblem.Malformed), InlineData("bcrypt", 1, null), InlineData("bcrypt", 1024, null)]
    [InlineData("bcrypt", 1025, RsaKeyProblem.PastLimit)]
    [InlineData("memory", 7, RsaKeyProblem.Malformed), InlineData("memory", 8, null)]
    [InlineData("memory", 131_072, null), InlineData("memory", 131_073, RsaKeyProblem.PastLimit)]
    [InlineData("passes", 0, RsaKeyProblem.Malformed), InlineData("passes", 32_768, null)]
    [InlineData("passes", 32_769, RsaKeyProblem.PastLimit)]
    [InlineData("passes", 1 << 26, RsaKeyProblem.PastLimit)] // Times the memory, it is 0 in 32 bits.
    [InlineData("lanes", 0, RsaKeyProblem.Malformed), InlineData("lanes", 8, null)]
    [InlineData("lanes", 9, RsaKeyProblem.Malformed)]
    public void EachCostIsTakenUpToItsLimitAndNoFurther(string cost, int amount, RsaKeyProblem? problem)
    {
        PasswordWork work = new();
        uint AmountOf(string name, uint otherwise) => cost == name ? (uint)amount : otherwise;
        Action add = cost switch
        {
            "pbkdf" => () => work.Add(amount),
            "bcrypt" => () => work.AddBcrypt((uint)amount),
            _ => () => work.AddArgon2(
                Argon2Kind.Argon2id, AmountOf("memory", 64), AmountOf("passes", 1), AmountOf("lanes", 1)),
        };
        Assert.Equal(problem, ((RsaKeyException)Record.Exception(add))?.Problem);
    }

    [Fact]
    public void OpenSshKeyWhoseHalvesDifferIsRefused()
    {
        // The public half comes first, and is what ssh-keygen shows as the key's fingerprint.
        byte[] key = Seed("binary:foreign/private.openssh");
        key[key.AsSpan().IndexOf(TestKeys.Parameters(1024).Modulus) + 50] ^= 1;
        Assert.Equal(RsaKeyProblem.Malformed, Refusal(key));
    }

    [Fact]
    public void BcryptRoundsAreBounded()
    {
        byte[] key = Seed("binary:foreign/private.openssh-aes256-ctr");
        int roundsAt = key.AsSpan().IndexOf("bcrypt"u8) + 6 + 4 + 4 + 16; // After the name, two lengths and the salt.
        key[roundsAt + 1] = 1; // 65,537 rounds.
        Assert.Equal(RsaKeyProblem.PastLimit, Refusal(key));
    }

    [Theory, InlineData("Memory: 8", "Memory: 131073"), InlineData("Passes: 2", "Passes: 4294967295")]
    public void Argon2IsBounded(string field, string hostile) =>
        Assert.Equal(RsaKeyProblem.PastLimit,
            Refusal(Encoding.ASCII.GetBytes(Text("foreign/private.ppk3-argon2").Replace(field, hostile))));

    /// <summary>Quadratic work on any of these would take hours, and recursion would overflow the stack.</summary>
    [Theory]
    [InlineData("", "-----BEGIN PUBLIC KEY----------END "), InlineData("", "-----BEGIN ")]
    [InlineData("-----BEGIN ", "\\"), InlineData("", "ssh- AAAA\"")]
    [InlineData("\"", " ssh-rsa AAAA"), InlineData("", "---- BEGIN SSH2 PUBLIC KEY ----"), InlineData("{\"kty\":", "[")]
    [InlineData("", "<a>")]
    [InlineData("PuTTY-User-Key-File-3:", "\na"), InlineData("", "A"), InlineData("", "\"'"), InlineData("", "0\u0080")]
    [InlineData("0\u0080", "\u0002\u0001\u0001")]
    [InlineData("", "{\"a\"}"), InlineData("", "/*\n"), InlineData("", "<!--")]
    [InlineData("", "<RSAKeyValue><Modulus>"), InlineData("", "n: a\n")]
    [InlineData("", "30:82:"), InlineData("", "%25"), InlineData("", "> "), InlineData("", " "), InlineData("", "-")]
    [InlineData("", "ssh-rsa AAAA\nAAAA ")]
    [InlineData("", "QUFBQUFBQUFBQUFB\n"), InlineData("", "MIIBIjANBgkqhkiG\n"), InlineData("", "command=\"")]
    [InlineData("", "n:")]
    public void RepetitionIsRefused(string start, string unit) =>
        Assert.Null(TryLoad(Encoding.Latin1.GetBytes(RepeatToLimit(start, unit))));

    private static string RepeatToLimit(string start, string unit) =>
        start + string.Concat(Enumerable.Repeat(unit, (RsaKeyFile.MaxLength - start.Length) / unit.Length));

    private static byte[] WithHugeCount(byte[] der, int index)
    {
        int seen = 0;
        return ReplaceTwo(der, ref seen, index);
    }

    private static void Mutate(string[] names, int count)
    {
        byte[][] seeds = [.. names.Select(Seed)];
        BigInteger[] moduli = [TestKeys.Modulus(1024), TestKeys.Modulus(2048)];

        // Structure lies mostly at the start, and the numbers would soak up edits that fell evenly.
        Gen<int> position = Gen.OneOf(Gen.Int[0, 96], Gen.Int[0, 4096]);
        var mutants = Gen.Select(
            Gen.OneOf(seeds), Gen.Select(Gen.Int[0, 6], position, position, Gen.OneOf(Gen.Byte, Telling)).Array[1, 3]);
        PCG random = new(1, 2026);
        for (int i = 0; i < count; i++)
        {
            (byte[] seed, (int, int, int, byte)[] edits) = mutants.Generate(random, null, out _);
            if (TryLoad(edits.Aggregate(seed, Edit)) is { PrivateKey: not null } key)
                Assert.Contains(key.PublicKey.Modulus, moduli);
        }
    }

    private static byte[] Edit(byte[] data, (int Kind, int At, int Other, byte Value) edit)
    {
        if (data.Length == 0)
            return data;
        (int at, int other) = (edit.At % data.Length, edit.Other % data.Length);
        return edit.Kind switch
        {
            0 => [.. data[..at], (byte)(data[at] ^ 1 << edit.Value % 8), .. data[(at + 1)..]],
            1 or 2 => [.. data[..at], edit.Value, .. data[(at + 1)..]],
            3 => [.. data[..at], edit.Value, .. data[at..]],
            4 => [.. data[..at], .. data[other..]], // Drops a run, or repeats one.
            5 => [.. data[..at], .. Enumerable.Repeat(data[at..Math.Min(at + 1 + other % 32, data.Length)], edit.Value)
                .SelectMany(run => run), .. data[at..]],
            _ => data[..^(1 + other % 64 % data.Length)],
        };
    }

    internal static RsaKeyFile TryLoad(byte[] data)
    {
        try
        {
            return RsaKeyFile.Load(data, Password);
        }
        catch (RsaKeyException refusal)
        {
            Assert.Matches(@"^[ -~]+\.\z", refusal.Message);
            return null;
        }
        catch (Exception error)
        {
            throw new InvalidOperationException($"Escaped for {Convert.ToBase64String(data)}", error);
        }
    }

    private static byte[] Seed(string name) => name.Split(':') is ["binary", var pem]
        ? Convert.FromBase64String(string.Concat(Text(pem).Split('\n').Where(line => !line.StartsWith('-'))))
        : Bytes(name);

    /// <summary>Encodes a DER value again, with its INTEGER 2 of the given index made huge.</summary>
    private static byte[] ReplaceTwo(ReadOnlySpan<byte> der, ref int seen, int index)
    {
        Asn1Tag tag = AsnDecoder.ReadEncodedValue(der, AsnEncodingRules.DER, out int start, out int length, out _);
        AsnWriter writer = new(AsnEncodingRules.DER);
        ReadOnlySpan<byte> contents = der.Slice(start, length);
        if (der is [2, 1, 2] && seen++ == index)
            writer.WriteInteger(int.MaxValue);
        else if (!tag.IsConstructed && der is not [4, 0x82, _, _, 0x30, 0x82, ..])
            return der.ToArray();
        else
        {
            using (tag.IsConstructed ? writer.PushSequence(tag) : writer.PushOctetString())
            {
                for (int used; !contents.IsEmpty; contents = contents[used..])
                {
                    AsnDecoder.ReadEncodedValue(contents, AsnEncodingRules.DER, out _, out _, out used);
                    writer.WriteEncodedValue(ReplaceTwo(contents[..used], ref seen, index));
                }
            }
        }
        return writer.Encode();
    }
}
