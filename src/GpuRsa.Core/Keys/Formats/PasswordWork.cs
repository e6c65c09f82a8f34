using System.Formats.Asn1;
using System.Numerics;

namespace GpuRsa.Keys.Formats;

/// <summary>Adds up the iterations that one file asks for before any is run, so that a hostile count costs nothing.</summary>
internal sealed class PasswordWork
{
    private const int MaxIterations = 5_000_000, MaxBcryptRounds = 1_024;
    private BigInteger _iterations;

    public static int CheckBcrypt(uint rounds) => rounds switch
    {
        0 => throw Refuse.Damaged("password iteration count"),
        > MaxBcryptRounds => throw Refuse.PastLimit("The key's password iteration count is too large: the limit is 1,024 rounds of bcrypt."),
        _ => (int)rounds,
    };

    /// <param name="algorithm">The fields of the AlgorithmIdentifier of a password-based cipher.</param>
    public void AddCipher(AsnReader algorithm)
    {
        string scheme = algorithm.ReadObjectIdentifier();
        AsnReader parameters = algorithm.ReadSequence();
        if (scheme == Oids.Pbes2)
        {
            AsnReader derivation = parameters.ReadSequence();
            if (derivation.ReadObjectIdentifier() != Oids.Pbkdf2)
                throw Refuse.Unsupported("The key's password goes through scrypt or another function that is not supported; only PBKDF2 is.");
            if (!Oids.IsCbcCipher(parameters.ReadSequence().ReadObjectIdentifier()))
                throw Refuse.Cipher("AES, DES, 3DES and RC2 in CBC mode");
            parameters = derivation.ReadSequence();
        }
        parameters.ReadEncodedValue(); // The salt.
        Add(parameters.ReadInteger());
    }

    public void Add(BigInteger iterations)
    {
        _iterations += iterations.Sign > 0 ? iterations : throw Refuse.Damaged("password iteration count");
        if (_iterations > MaxIterations)
            throw Refuse.PastLimit("The key's password iteration count is too large: the limit is 5,000,000.");
    }
}
