namespace GpuRsa.Keys.Formats;

/// <summary>The refusals that readers share, so that one cause reads the same in every form.</summary>
internal static class Refuse
{
    public static RsaKeyException Malformed(string message) => new(RsaKeyProblem.Malformed, message);

    public static RsaKeyException Damaged(string form) => Malformed($"The {form} is damaged.");

    public static RsaKeyException Truncated(string form) => Malformed($"The {form} is truncated.");

    public static RsaKeyException NoKey() => Malformed(
        "No key was recognized: expected PEM, DER, a certificate, PFX, OpenSSH, PuTTY, JWK, XML, CAPI or CNG.");

    public static RsaKeyException Unsupported(string message) => new(RsaKeyProblem.Unsupported, message);

    public static RsaKeyException Encryption(string supported) =>
        Unsupported($"The key's encryption is not supported (only {supported}).");

    public static RsaKeyException PastLimit(string message) => new(RsaKeyProblem.PastLimit, message);

    public static RsaKeyException TooDeep(string form, int limit) =>
        PastLimit($"The {form} is nested too deeply: the limit is {limit} levels.");

    public static RsaKeyException Doubtful(string fact) =>
        new(RsaKeyProblem.Ambiguous, $"{fact}, so it is not clear what is meant.");

    public static RsaKeyException MultiPrime() =>
        Unsupported("The key is multi-prime, and only keys of two primes are supported.");

    public static RsaKeyException Several(string form) =>
        new(RsaKeyProblem.Ambiguous, $"The {form} holds several keys, and just one is needed.");

    /// <param name="name">The algorithm as its form names it. It may be hostile, so it is never quoted.</param>
    public static RsaKeyException NotRsa(string name)
    {
        bool Has(string part) => name.Contains(part, StringComparison.OrdinalIgnoreCase);
        string kind = name == "age" ? "an age"
            : Has("ed25519") ? "an Ed25519"
            : Has("x25519") ? "an X25519"
            : Has("ed448") ? "an Ed448"
            : Has("x448") ? "an X448"
            : name == "EC" || Has("ecdsa") ? "an elliptic-curve"
            : Has("dsa") || Has("dss") ? "a DSA"
            : "another algorithm's";
        return new(RsaKeyProblem.Unsupported, $"This is {kind} key, not an RSA key.") { IsOtherAlgorithm = true };
    }

    public static RsaKeyException Password(ReadOnlySpan<char> tried) => tried.IsEmpty
        ? new(RsaKeyProblem.PasswordRequired, "The key is encrypted, and needs its password.")
        : new(RsaKeyProblem.WrongPassword, "The password is wrong, or the encrypted key is damaged.");
}
