using System.Security.Cryptography;

namespace GpuRsa.Cli.Terminal;

/// <summary>
/// A failure as the user reads it: its cause and the next step. Both are lower-case clauses, and hold no secret.
/// </summary>
internal sealed class CliException(string cause, string hint, int exitCode = Terminal.ExitCode.Failed)
    : Exception(cause)
{
    // An IOException's code is errno on Unix, and an HRESULT on Windows.
    private const int Exists = 17, FileTooLarge = 27, DiskFull = 28, BrokenPipe = 32;
    private const int WindowsFileExists = unchecked((int)0x80070050), WindowsNameExists = unchecked((int)0x800700B7);
    private const int WindowsDiskFull = unchecked((int)0x80070070);

    public string Hint => hint;

    public int ExitCode => exitCode;

    public static CliException Usage(string cause, string hint) => new(cause, hint, Terminal.ExitCode.WrongUsage);

    /// <summary>
    /// Words any exception. <paramref name="action"/> says what failed, such as "cannot read 'a.txt'".
    /// </summary>
    public static CliException From(Exception error, string? action = null)
    {
        if (error is CliException worded)
            return worded;
        (string cause, string hint) = Explain(error, pathIsKnown: action is not null);
        return new(action is null ? cause : $"{action}: {cause}", hint);
    }

    /// <summary>Turns a library's sentence into a clause.</summary>
    public static string Clause(string sentence)
    {
        int parameter = sentence.IndexOf(" (Parameter '", StringComparison.Ordinal);
        string clause = (parameter < 0 ? sentence : sentence[..parameter]).TrimEnd('.');
        bool startsWithPlainWord = clause is [_, ' ' or (>= 'a' and <= 'z'), ..]; // And not one such as RSA.
        return startsWithPlainWord ? char.ToLowerInvariant(clause[0]) + clause[1..] : clause;
    }

    public static bool IsAlreadyExists(Exception error) =>
        error is IOException { HResult: Exists or WindowsFileExists or WindowsNameExists };

    private static (string Cause, string Hint) Explain(Exception error, bool pathIsKnown) => error switch
    {
        FileNotFoundException when pathIsKnown => ("there is no such file", "check the path"),
        DirectoryNotFoundException when pathIsKnown => ("there is no such folder", "check the path"),
        FileNotFoundException or DirectoryNotFoundException => (Clause(error.Message), "check the path"),
        UnauthorizedAccessException =>
            (pathIsKnown ? "permission denied" : Clause(error.Message), "check its permissions and its folder's"),
        PathTooLongException => ("the name is too long", "use a shorter one"),
        _ when IsAlreadyExists(error) => (
            pathIsKnown ? "it already exists" : Clause(error.Message),
            "choose another name, or replace it with --force"),
        IOException { HResult: DiskFull or WindowsDiskFull } =>
            ("the disk is full", "free some space or write elsewhere"),
        IOException { HResult: FileTooLarge } => (Clause(error.Message), "write it elsewhere, or raise the limit"),
        IOException { HResult: BrokenPipe } => ("the output pipe was closed", "check the command that reads it"),
        IOException => (Clause(error.Message), "check the path"),
        EncryptedFileException refusal => (Clause(error.Message), NextStep(refusal.Problem)),
        PlatformNotSupportedException => (Clause(error.Message), "use another system"),
        CryptographicException when NextStepForGpu(error) is { } step => (Clause(error.Message), step),
        CryptographicException => (Clause(error.Message), "check the key and the input"),
        ArgumentException => (Clause(error.Message), "check the arguments against --help"),
        OutOfMemoryException => ("there is not enough memory", "close other programs or raise the limit"),
        _ => ($"unexpected {error.GetType().Name}: {Clause(error.Message)}", "please report this as a bug"),
    };

    // A method of its own, so that other failures never load the GPU library.
    private static string? NextStepForGpu(Exception error) => (error as GpuException)?.Problem switch
    {
        null => null,
        GpuProblem.NoDriver => "install one, or use --backend auto",
        GpuProblem.OutOfMemory => "close other programs that use the GPU, or use --backend auto",
        _ => "see 'gpursa devices', or use --backend auto",
    };

    private static string NextStep(EncryptedFileProblem problem) => problem switch
    {
        EncryptedFileProblem.WrongKey => "pass the right private key with -i",
        EncryptedFileProblem.NotEncrypted => "check that this is the right file",
        EncryptedFileProblem.ConvertedAsText => "write files with -o rather than >, and copy them as binary",
        EncryptedFileProblem.Unsupported => "try a later release of gpursa",
        EncryptedFileProblem.NotRewrappable => "decrypt it and encrypt it again",
        EncryptedFileProblem.Embedded => "save the armor alone, as plain text, from its BEGIN line to its END line",
        EncryptedFileProblem.Unfinished => "wait for its writer to finish, or get another copy of it",
        EncryptedFileProblem.PastLimit => "use fewer recipients",
        _ => "get another copy of it",
    };
}
