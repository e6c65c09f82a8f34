using System.Security.Cryptography;

namespace GpuRsa;

/// <summary>Why a key was refused.</summary>
public enum RsaKeyProblem
{
    /// <summary>The input holds no key, or a damaged or truncated one.</summary>
    Malformed,

    /// <summary>The numbers do not make an RSA key.</summary>
    Invalid,

    /// <summary>
    /// The key is of another algorithm, has more than two primes, or is locked by a cipher that is not supported.
    /// </summary>
    Unsupported,

    /// <summary>The input, the key's size, its nesting or the work of unlocking it is past a stated limit.</summary>
    PastLimit,

    /// <summary>The input holds several keys, or it is not clear which keys it means.</summary>
    Ambiguous,

    /// <summary>The key is encrypted, and no password was given.</summary>
    PasswordRequired,

    /// <summary>The password does not open the key. Damaged ciphertext looks the same.</summary>
    WrongPassword,

    /// <summary>A private key was asked for, and the input holds only a public one.</summary>
    NotPrivate,
}

/// <summary>A key was refused. The message is one line that names the cause, and quotes nothing secret.</summary>
public sealed class RsaKeyException : CryptographicException
{
    internal RsaKeyException(RsaKeyProblem problem, string message) : base(message) => Problem = problem;

    /// <summary>The kind of cause.</summary>
    public RsaKeyProblem Problem { get; }

    /// <summary>
    /// The line of the entry that was refused, counted from 1, if the input has others. The message ends with it.
    /// </summary>
    public int? Line { get; private init; }

    internal bool IsOtherAlgorithm { get; init; }

    internal RsaKeyException At(int? line) =>
        line is null ? this : new(Problem, $"{Message[..^1]} (line {line}).") { Line = line };
}
