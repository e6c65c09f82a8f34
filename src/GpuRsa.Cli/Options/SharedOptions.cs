using System.CommandLine;

namespace GpuRsa.Cli.Options;

/// <summary>Options that mean the same in every command that has them.</summary>
internal static class SharedOptions
{
    public static Option<string> Output { get; } = new("--output", "-o")
    {
        HelpName = "OUT",
        Description = "Write here instead of to standard output.",
    };

    public static Option<bool> Force { get; } = new("--force") { Description = "Replace files that exist." };

    public static Option<string> PasswordFile { get; } = new("--password-file")
    {
        HelpName = "FILE",
        Description = "Take the key's passphrase from the first line of this file, or of standard input for -.",
    };

    public static Option<bool> AllowWeakKey { get; } = new("--allow-weak-key")
    {
        Description = "Allow a key shorter than 2048 bits.",
    };

    public static Option<bool> Json { get; } = new("--json") { Description = "Print JSON." };
}
