using System.Numerics;
using System.Security.Cryptography;
using GpuRsa.Benchmarks.Engine;
using GpuRsa.Cli.Speed;
using GpuRsa.Generation;
using GpuRsa.Keys;

namespace GpuRsa.Benchmarks.Timing;

/// <summary>
/// What the timing check asks of an engine. By default a fixed secret is extreme: a row of zeros, or a key whose primes
/// are almost all zero bits. Code that takes a short cut for some values is likeliest to take it for those.
/// </summary>
/// <param name="engine">Computes.</param>
/// <param name="bits">The key size, a multiple of 16.</param>
/// <param name="batch">The rows in each call, all of one class.</param>
/// <param name="typical">Whether the fixed secrets are ordinary ones instead.</param>
internal sealed class LeakSearches(RsaEngine engine, int bits, int batch, bool typical) : IDisposable
{
    private const int RandomKeys = 32;

    /// <summary>A control leaks once for so many rows, so that its leak grows with the call that it hides in.</summary>
    private const int RowsForEachLeak = 1024;

    private static readonly RsaEngineOptions AnyKey = new() { AllowWeakKeys = true };
    private static readonly EncryptionPadding Oaep = RSAEncryptionPadding.OaepSHA256;
    private static readonly EncryptionPadding Pkcs1 = EncryptionPadding.Pkcs1ImplicitRejection;

    private readonly RsaPrivateKey[] _keys = GenerateKeys(bits);
    private readonly RsaEngine _paddingAlone = new(new IdentityBackend(threads: 1), AnyKey);
    private readonly byte[] _results = new byte[batch * bits / 8];
    private readonly bool[] _succeeded = new bool[batch];

    public LeakSearch[] All =>
    [
        new("private: input", () => Inputs(typical, rows => ApplyPrivate(Key, rows))),
        new("private: key", () => Keys(typical, warm: true, ApplyPrivate)),
        new("private: key, building its tables", () => Keys(typical, warm: false, ApplyPrivate)),
        new("private: a key for each item", () => KeysForEachItem(warm: true)),
        new("private: those, building their tables", () => KeysForEachItem(warm: false)),
        new("public: input", () => Inputs(typical, ApplyPublic)),
        new("ModPow: base, exponent and modulus", Powers),
        new("OAEP: validity", () => Paddings(engine, batch, Oaep)),
        new("v1.5: validity", () => Paddings(engine, batch, Pkcs1)),
        new("OAEP: validity, decoding alone", () => Paddings(_paddingAlone, rows: 1, Oaep)),
        new("v1.5: validity, decoding alone", () => Paddings(_paddingAlone, rows: 1, Pkcs1)),
        Control("input raised to e by BigInteger", () => Inputs(ordinary: false, LeakInputVarTime)),
        Control("key's q inverted by Euclid", () => Keys(ordinary: false, warm: true, LeakKeyVarTime)),
        Control("decoding branches on first byte", () => Paddings(_paddingAlone, rows: 1, Oaep, leaks: true)),
    ];

    private int Width => bits / 8;

    private RsaPrivateKey Key => _keys[0];

    private RsaPrivateKey RandomKey => _keys[Random.Shared.Next(RandomKeys)];

    public void Dispose()
    {
        Array.ForEach(_keys, key => key.Dispose());
        _paddingAlone.Dispose();
    }

    private static LeakSearch Control(string name, Func<RoundOfCalls> setUp) =>
        new($"control: {name}", setUp, IsControl: true);

    private static RsaPrivateKey[] GenerateKeys(int bits)
    {
        using RsaEngine multicore = RsaEngine.CreateMulticore(AnyKey);
        return RsaPrivateKey.GenerateMany(bits, RandomKeys, multicore);
    }

    private static BigInteger NextPrime(BigInteger start)
    {
        Org.BouncyCastle.Math.BigInteger from = new(sign: 1, BigEndian.Bytes(start));
        return BigEndian.Number(from.NextProbablePrime().ToByteArrayUnsigned());
    }

    private void ApplyPrivate(RsaPrivateKey key, byte[] rows) => engine.ApplyPrivate(key, rows, _results, _succeeded);

    private void ApplyPublic(byte[] rows) => engine.ApplyPublic(Key.PublicKey, rows, _results, _succeeded);

    private void LeakInputVarTime(byte[] rows)
    {
        RsaPublicKey key = Key.PublicKey;
        for (int row = 0; row < batch; row += RowsForEachLeak)
            BigInteger.ModPow(BigEndian.Number(rows.AsSpan(row * Width, Width)), key.Exponent, key.Modulus);
        ApplyPrivate(Key, rows);
    }

    private void LeakKeyVarTime(RsaPrivateKey key, byte[] rows)
    {
        for (int row = 0; row < batch; row += RowsForEachLeak)
            KeyAlgebra.InverseVarTime(BigEndian.Number(key.Numbers.Q), BigEndian.Number(key.Numbers.P));
        ApplyPrivate(key, rows);
    }

    private RowPools Pools(bool ordinary, int width) =>
        RowPools.OfOneRow(ordinary ? RowPools.RandomRows(1, width) : new byte[width], batch);

    private RSAParameters FixedKey(bool ordinary)
    {
        if (ordinary)
            return Key.ToParameters();

        // In binary the primes start with 111 and 11, and have nothing but zeros from there to their last few bits.
        int primeBits = bits / 2;
        BigInteger p = NextPrime((BigInteger)0b111 << (primeBits - 3));
        BigInteger q = NextPrime((BigInteger)0b11 << (primeBits - 2));
        using RsaPrivateKey sparse = KeyGenerator.FromPrimesVarTime(p, q)!;
        return sparse.ToParameters();
    }

    /// <summary>The secret is the input, under one key.</summary>
    private RoundOfCalls Inputs(bool ordinary, Action<byte[]> call)
    {
        RowPools pools = Pools(ordinary, Width);
        return Round;

        IEnumerable<Action> Round(bool[] classes)
        {
            foreach (bool isFixed in classes)
            {
                pools.Draw(isFixed);
                yield return () => call(pools.Drawn);
                Correctness.Check(!_succeeded.Contains(false));
            }
        }
    }

    /// <summary>
    /// The secret is the key, and inputs are random. Each call has a newly loaded key, so that the fixed one is no
    /// warmer in any cache. If <paramref name="warm"/>, an untimed operation builds its tables first.
    /// </summary>
    private RoundOfCalls Keys(bool ordinary, bool warm, Action<RsaPrivateKey, byte[]> call)
    {
        RSAParameters fixedKey = FixedKey(ordinary);
        RSAParameters[] others = Array.ConvertAll(_keys, key => key.ToParameters());
        RowPools pools = Pools(ordinary: false, Width);
        return Round;

        RsaPrivateKey Load(bool isFixed) =>
            RsaPrivateKey.FromParameters(isFixed ? fixedKey : others[Random.Shared.Next(RandomKeys)]);

        void BuildTables(RsaPrivateKey key) =>
            engine.ApplyPrivate(key, pools.Drawn.AsSpan(0, Width), _results.AsSpan(0, Width), _succeeded.AsSpan(0, 1));

        IEnumerable<Action> Round(bool[] classes)
        {
            RsaPrivateKey[] keys = Array.ConvertAll(classes, Load);
            if (warm)
                Array.ForEach(keys, BuildTables);

            // Loading a key is not constant in time. An untimed call keeps its traces from the first timed one.
            pools.Draw(isFixed: false);
            ApplyPrivate(Key, pools.Drawn);
            foreach (RsaPrivateKey key in keys)
            {
                pools.Draw(isFixed: false);
                yield return () => call(key, pools.Drawn);
                Correctness.Check(!_succeeded.Contains(false));
            }
            Array.ForEach(keys, key => key.Dispose());
        }
    }

    /// <summary>
    /// As <see cref="Keys"/>, but every item of a call has a key object of its own. In the fixed class they all hold
    /// the same numbers. Loading so many keys takes far longer than the call, so keep the batch small.
    /// </summary>
    private RoundOfCalls KeysForEachItem(bool warm)
    {
        int count = Math.Max(batch, 8);
        RsaPrivateKey fixedKey = RsaPrivateKey.FromParameters(FixedKey(typical));
        byte[] hashes = new byte[count * SHA256.HashSizeInBytes];
        return Round;

        RsaPrivateKey Load(bool isFixed) =>
            RsaPrivateKey.FromParameters((isFixed ? fixedKey : RandomKey).ToParameters());

        RsaPrivateKey[] LoadForCall(bool isFixed) => [.. Enumerable.Repeat(isFixed, count).Select(Load)];

        void Sign(RsaPrivateKey[] keys)
        {
            using RsaBatch inputs = RsaBatch.From(hashes, SHA256.HashSizeInBytes);
            using RsaBatch signed = engine.SignHash(keys, inputs, HashAlgorithmName.SHA256, RSASignaturePadding.Pkcs1);
            Correctness.Check(signed.Succeeded(count - 1));
        }

        IEnumerable<Action> Round(bool[] classes)
        {
            RsaPrivateKey[][] keysOfCall = Array.ConvertAll(classes, LoadForCall);
            if (warm)
                Array.ForEach(keysOfCall, Sign);
            Sign([.. Enumerable.Repeat(Key, count)]);
            foreach (RsaPrivateKey[] keys in keysOfCall)
            {
                RandomNumberGenerator.Fill(hashes);
                yield return () => Sign(keys);
            }
            foreach (RsaPrivateKey key in keysOfCall.SelectMany(keys => keys))
                key.Dispose();
        }
    }

    /// <summary>All three numbers are secret. They are half as long as a key, like a private operation's.</summary>
    private RoundOfCalls Powers()
    {
        int length = Width / 2;
        RowPools bases = Pools(typical, length), exponents = Pools(typical, length), moduli = Pools(typical, length);
        return Round;

        void Raise() => engine.ModPow(
            bases.Drawn, exponents.Drawn, moduli.Drawn, _results.AsSpan(0, batch * length), length, length);

        IEnumerable<Action> Round(bool[] classes)
        {
            foreach (bool isFixed in classes)
            {
                bases.Draw(isFixed);
                exponents.Draw(isFixed);
                moduli.Draw(isFixed);

                // A modulus must be odd, and its length is public.
                for (int at = 0; at < moduli.Drawn.Length; at += length)
                {
                    moduli.Drawn[at] |= 0x80;
                    moduli.Drawn[at + length - 1] |= 1;
                }
                yield return Raise;
            }
        }
    }

    /// <summary>
    /// The secret is whether the padding is valid. The fixed class is valid ciphertexts, each of another message, and
    /// the random class is random blocks.
    /// </summary>
    private RoundOfCalls Paddings(RsaEngine decrypter, int rows, EncryptionPadding padding, bool leaks = false)
    {
        const int MessageLength = 16;
        int count = RowPools.RowsFor(rows);
        using RsaBatch messages = RsaBatch.From(RandomNumberGenerator.GetBytes(count * MessageLength), MessageLength);
        using RsaBatch valid = decrypter.Encrypt(Key.PublicKey, messages, padding);
        byte[] validRows = new byte[count * Width];
        for (int i = 0; i < count; i++)
            valid[i].CopyTo(validRows.AsSpan(i * Width));
        RowPools pools = new(validRows, RowPools.RandomRows(count, Width), Width, rows);
        byte[] digest = new byte[SHA256.HashSizeInBytes];
        return Round;

        IEnumerable<Action> Round(bool[] classes)
        {
            RsaBatch[] plaintexts = new RsaBatch[classes.Length];
            for (int i = 0; i < classes.Length; i++)
            {
                pools.Draw(classes[i]);
                using RsaBatch ciphertexts = RsaBatch.From(pools.Drawn, Width);
                yield return () =>
                {
                    if (leaks && pools.Drawn[0] == 0)
                        SHA256.HashData(digest, digest);
                    plaintexts[i] = decrypter.Decrypt(Key, ciphertexts, padding);
                };
            }

            // The check branches on the class, so it waits until the round's calls are all timed.
            for (int i = 0; i < classes.Length; i++)
            {
                using RsaBatch plaintext = plaintexts[i];
                Correctness.Check(!classes[i] || plaintext[0].Length == MessageLength);
            }
        }
    }
}
