using System.Formats.Asn1;
using System.Numerics;
using GpuRsa.Keys.Passwords;

namespace GpuRsa.Keys.Formats;

/// <summary>
/// Adds up the iterations that one file asks for before any is run, so that a hostile count costs nothing.
/// </summary>
internal sealed class PasswordWork
{
    private const int MaxIterations = 5_000_000, MaxBcryptRounds = 1_024;
    private const int MaxArgon2Kibibytes = 128 << 10, MaxArgon2Blocks = 2 << 20;
    private BigInteger _iterations;
    private UInt128 _bcryptRounds, _argon2Blocks;

    public int AddBcrypt(uint rounds)
    {
        _bcryptRounds += rounds > 0 ? rounds : throw Refuse.Damaged("password iteration count");
        if (_bcryptRounds > MaxBcryptRounds)
            throw Refuse.PastLimit(
                "The key's password iteration count is too large: the limit is 1,024 rounds of bcrypt.");
        return (int)rounds;
    }

    public Argon2 AddArgon2(Argon2Kind kind, uint kibibytes, uint passes, uint lanes)
    {
        _argon2Blocks += (ulong)kibibytes * passes;
        if (kibibytes > MaxArgon2Kibibytes || _argon2Blocks > MaxArgon2Blocks)
            throw Refuse.PastLimit(
                "The key's Argon2 cost is too large: the limits are 128 MB of memory, and 2 GB over all passes.");
        if (passes == 0 || lanes == 0 || lanes > kibibytes / 8)
            throw Refuse.Damaged("key's Argon2 cost");
        return new(kind, (int)kibibytes, (int)passes, (int)lanes);
    }

    /// <param name="algorithm">The fields of the AlgorithmIdentifier of a password-based cipher.</param>
    public void AddCipher(AsnReader algorithm)
    {
        string scheme = algorithm.ReadObjectIdentifier();
        AsnReader parameters = algorithm.ReadSequence();
        if (scheme == Oids.Pbes2)
        {
            AsnReader derivation = parameters.ReadSequence();
            if (derivation.ReadObjectIdentifier() != Oids.Pbkdf2)
                throw Refuse.Encryption("PBKDF2, and not scrypt");
            if (!Oids.IsCbcCipher(parameters.ReadSequence().ReadObjectIdentifier()))
                throw Refuse.Encryption("AES, DES, 3DES or RC2 in CBC mode");
            parameters = derivation.ReadSequence();
        }
        else if (Oids.LegacyScheme(scheme) is null)
        {
            throw Refuse.Encryption("PBES2, or an older scheme with DES, 3DES or RC2");
        }
        parameters.ReadEncodedValue(); // The salt.
        Add(parameters.ReadInteger());

        // The framework would report a hash that it lacks just as it does a wrong password.
        while (parameters.HasData && parameters.PeekTag() != Asn1Tag.Sequence)
            parameters.ReadEncodedValue();
        if (parameters.HasData && Oids.HashOfHmac(parameters.ReadSequence().ReadObjectIdentifier()) is null)
            throw Refuse.Encryption("PBKDF2 with SHA-1, SHA-256, SHA-384 or SHA-512");
    }

    public void Add(BigInteger iterations)
    {
        _iterations += iterations.Sign > 0 ? iterations : throw Refuse.Damaged("password iteration count");
        if (_iterations > MaxIterations)
            throw Refuse.PastLimit("The key's password iteration count is too large: the limit is 5,000,000.");
    }
}
