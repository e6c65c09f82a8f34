using System.Formats.Asn1;
using System.Numerics;

namespace GpuRsa.Keys.Formats;

/// <summary>Adds up the iterations that one file asks for before any is run, so that a hostile count costs nothing.</summary>
internal sealed class PasswordWork
{
    public const int MaxIterations = 5_000_000;
    private BigInteger _iterations;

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
                throw Refuse.Unsupported("The key's cipher is not supported; AES, DES, 3DES and RC2 in CBC mode are.");
            parameters = derivation.ReadSequence();
        }
        parameters.ReadEncodedValue(); // The salt.
        Add(parameters.ReadInteger());
    }

    public void Add(BigInteger iterations)
    {
        _iterations += iterations.Sign > 0 ? iterations : throw Refuse.Damaged("password iteration count");
        if (_iterations > MaxIterations)
            throw new RsaKeyException(RsaKeyProblem.PastLimit, "The key's password iteration count is too large: the limit is 5,000,000.");
    }
}
