using System.Security.Cryptography;

namespace GpuRsa;

/// <summary>Why a file's signature was refused.</summary>
public enum FileSignatureProblem
{
    /// <summary>It is by one of the keys, but of other content.</summary>
    OtherContent,

    /// <summary>It is by none of the keys, or was changed.</summary>
    OtherKey,

    /// <summary>It is by one of the keys, with a hash or a padding other than the one that was asked for.</summary>
    OtherHashOrPadding,

    /// <summary>It is no bare RSA signature as long as one of the keys.</summary>
    Malformed,
}

/// <summary>
/// A file does not match its signature. The message is one line that names the cause, and quotes nothing from either.
/// </summary>
public sealed class FileSignatureException : CryptographicException
{
    internal FileSignatureException(FileSignatureProblem problem, string message) : base(message) => Problem = problem;

    /// <summary>The kind of cause.</summary>
    public FileSignatureProblem Problem { get; }

    internal static FileSignatureException Malformed(string message) => new(FileSignatureProblem.Malformed, message);
}
