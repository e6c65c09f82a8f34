using GpuRsa.Cli.Terminal;

namespace GpuRsa.Cli.Keys;

/// <summary>Words the library's refusal of a key.</summary>
internal static class KeyRefusal
{
    /// <param name="refusal">The refusal.</param>
    /// <param name="verb">As in "cannot load".</param>
    /// <param name="source">A path in quotes, or an option.</param>
    public static CliException Word(RsaKeyException refusal, string verb, string source) =>
        new($"cannot {verb} {Place(source, refusal.Line)}: {Cause(refusal)}", Hint(refusal));

    public static string Place(string source, int? line) => line is null ? source : $"line {line} of {source}";

    public static void NotePassedOver(RsaKeyList list, string source)
    {
        foreach (RsaKeyException other in list.PassedOver)
            Messages.Note($"gpursa: passed over {Place(source, other.Line)}: {Cause(other)}");
    }

    private static string Cause(RsaKeyException refusal) =>
        CliException.Clause(refusal.Message.Replace($" (line {refusal.Line})", "", StringComparison.Ordinal));

    private static string Hint(RsaKeyException refusal) => refusal.Problem switch
    {
        RsaKeyProblem.PasswordRequired or RsaKeyProblem.WrongPassword => $"try again, or check {PassphraseFile.Name}",
        RsaKeyProblem.Ambiguous => "keep only what you mean in the file, with each key on lines of its own",
        RsaKeyProblem.Unsupported when Names(refusal, "an age key") || Names(refusal, "an Ed25519 key") =>
            "gpursa takes only RSA keys, and the age program takes Ed25519 and age1 keys as well",
        RsaKeyProblem.Unsupported =>
            "convert it with the program that made it, or make an RSA key with 'gpursa keygen'",
        RsaKeyProblem.Invalid => "restore the key from a good copy",
        _ when Names(refusal, "truncated") || Names(refusal, "damaged") => "check that it was copied whole",
        _ => "check that this is the right file",
    };

    private static bool Names(RsaKeyException refusal, string words) =>
        refusal.Message.Contains(words, StringComparison.Ordinal);
}
