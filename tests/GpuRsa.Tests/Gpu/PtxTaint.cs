using System.Text.RegularExpressions;

namespace GpuRsa.Tests.Gpu;

/// <summary>Takes every word that a kernel loads to be secret, and follows it through the registers.</summary>
/// <remarks>
/// A sweep reads the code in order, with the set of registers that may hold a secret. A jump hands that set to its
/// label. One that goes backwards reaches code that has been read already, so sweeps go on until no label's set grows.
/// </remarks>
internal static partial class PtxTaint
{
    private const string CarryFlag = "carry";

    /// <summary>The instructions that a secret steers.</summary>
    public static IReadOnlyCollection<string> Leaks(string ptx)
    {
        string body = ptx[ptx.IndexOf("\n{", StringComparison.Ordinal)..];
        Instruction[] code = [.. Statement().Matches(body).Select(Parse)];
        Assert.Contains(code, step => step.Loads);

        Dictionary<string, HashSet<string>> secretAtLabel =
            code.Where(step => step.Label != "").ToDictionary(step => step.Label, _ => new HashSet<string>());
        int Known() => secretAtLabel.Values.Sum(set => set.Count);

        HashSet<string> leaks = [];
        int knownBefore;
        do
        {
            knownBefore = Known();
            Sweep(code, secretAtLabel, leaks);
        } while (Known() > knownBefore);
        return leaks;
    }

    private static void Sweep(
        Instruction[] code, Dictionary<string, HashSet<string>> secretAtLabel, HashSet<string> leaks)
    {
        HashSet<string> secret = [];
        foreach (Instruction step in code)
        {
            secret.UnionWith(secretAtLabel.GetValueOrDefault(step.Label, []));
            if (step.Steering.Any(secret.Contains))
                leaks.Add(step.Text);

            // A guarded instruction may not run, so it cannot be relied on to overwrite a secret.
            if (step.Loads || step.Sources.Any(secret.Contains))
                secret.UnionWith(step.Targets);
            else if (!step.IsGuarded)
                secret.ExceptWith(step.Targets);

            secretAtLabel.GetValueOrDefault(step.Jump)?.UnionWith(secret);
            if (step.Jump != "" && !step.IsGuarded)
                secret.Clear();
        }
    }

    private static Instruction Parse(Match match)
    {
        string opcode = match.Groups["opcode"].Value;
        string verb = opcode.Split('.')[0];
        string[] operands = [.. Operand().Matches(match.Groups["operands"].Value).Select(operand => operand.Value)];
        string[] guard = Registers(match.Groups["guard"].Value);

        // A first operand that is a register, or several, is written. wgmma adds to it, and so reads it too.
        bool writes = operands is [['%' or '{', ..], ..];
        string[] targets = writes ? Registers(operands[0]) : [];
        string[] sources = Registers(writes && verb != "wgmma" ? operands[1..] : operands);
        string[] steering = verb switch
        {
            "div" or "rem" => sources,
            "shfl" => Registers(operands[2]),
            "wgmma" when writes => Registers(operands[2]),
            _ => Registers([.. operands.Where(operand => operand[0] == '[')]),
        };

        bool loadsArgument = opcode.StartsWith("ld.param", StringComparison.Ordinal);
        return new(
            Text: match.Value.Trim(),
            Label: match.Groups["label"].Value,
            Jump: verb == "bra" ? operands[0] : "",
            IsGuarded: guard.Length > 0,
            Loads: !loadsArgument && verb is ("ld" or "ldmatrix" or "wgmma"),
            Targets: opcode.Contains(".cc", StringComparison.Ordinal) ? [.. targets, CarryFlag] : targets,
            Sources: verb is "addc" or "subc" or "madc" ? [.. sources, CarryFlag] : sources,
            Steering: [.. guard, .. steering]);
    }

    private static string[] Registers(params string[] operands) =>
        [.. operands.SelectMany(operand => Register().Matches(operand)).Select(register => register.Value)];

    [GeneratedRegex(
        @"^\s*(?:(?<label>\w+):|(?<guard>@\S+\s+)?(?<opcode>[a-z][\w.:]*)(?<operands>[^;]*);)",
        RegexOptions.Multiline)]
    private static partial Regex Statement();

    [GeneratedRegex(@"\{[^}]*\}|\[[^\]]*\]|[^\s,]+")]
    private static partial Regex Operand();

    [GeneratedRegex(@"%\w+")]
    private static partial Regex Register();

    /// <summary>
    /// The registers that steer it are those in a condition, an address, a lane to read from, or a division.
    /// </summary>
    private sealed record Instruction(
        string Text, string Label, string Jump, bool IsGuarded, bool Loads,
        string[] Targets, string[] Sources, string[] Steering);
}
