using System.Text.RegularExpressions;

namespace GpuRsa.Tests.Gpu;

/// <summary>Takes every word that a kernel loads from memory to be secret, and follows it through the registers along every path.</summary>
internal static partial class PtxTaint
{
    private const string CarryFlag = "carry";

    /// <summary>The instructions in which a secret is a condition, an address, a lane to read from or an operand of a division.</summary>
    public static IReadOnlyCollection<string> Leaks(string ptx)
    {
        Instruction[] code = [.. Statement().Matches(ptx[ptx.IndexOf("\n{", StringComparison.Ordinal)..]).Select(Parse)];
        Dictionary<string, HashSet<string>> arriving = code.Where(step => step.Label != "").ToDictionary(step => step.Label, _ => new HashSet<string>());
        HashSet<string> leaks = [];
        for (int known = -1; known < arriving.Values.Sum(set => set.Count);)
        {
            known = arriving.Values.Sum(set => set.Count);
            HashSet<string> secret = [];
            foreach (Instruction step in code)
            {
                secret.UnionWith(arriving.GetValueOrDefault(step.Label, []));
                if (step.Steering.Any(secret.Contains))
                    leaks.Add(step.Text);
                if (step.Loads || step.Sources.Any(secret.Contains))
                    secret.UnionWith(step.Targets);
                else if (!step.IsGuarded)
                    secret.ExceptWith(step.Targets);
                arriving.GetValueOrDefault(step.Jump)?.UnionWith(secret);
                if (step.Jump != "" && !step.IsGuarded)
                    secret.Clear();
            }
        }
        return leaks;
    }

    private static Instruction Parse(Match match)
    {
        string opcode = match.Groups["opcode"].Value, verb = opcode.Split('.')[0];
        string[] operands = [.. Operand().Matches(match.Groups["operands"].Value).Select(operand => operand.Value)], guard = Registers(match.Groups["guard"].Value);
        bool writes = operands is [['%' or '{', ..], ..];
        string[] targets = writes ? Registers(operands[0]) : [], sources = Registers(operands[(writes && verb != "wgmma" ? 1 : 0)..]);
        string[] steering = verb switch
        {
            "div" or "rem" => sources,
            "shfl" => Registers(operands[2]),
            "wgmma" when writes => Registers(operands[2]),
            _ => Registers([.. operands.Where(operand => operand[0] == '[')]),
        };
        return new(
            match.Value.Trim(), match.Groups["label"].Value, Jump: verb == "bra" ? operands[0] : "", IsGuarded: guard.Length > 0,
            Loads: verb is "ld" or "ldmatrix" or "wgmma" && !opcode.StartsWith("ld.param", StringComparison.Ordinal),
            opcode.Contains(".cc", StringComparison.Ordinal) ? [.. targets, CarryFlag] : targets,
            verb is "addc" or "subc" or "madc" ? [.. sources, CarryFlag] : sources,
            [.. guard, .. steering]);
    }

    private static string[] Registers(params string[] operands) => [.. operands.SelectMany(operand => Register().Matches(operand)).Select(register => register.Value)];

    [GeneratedRegex(@"^\s*(?:(?<label>\w+):|(?<guard>@\S+\s+)?(?<opcode>[a-z][\w.:]*)(?<operands>[^;]*);)", RegexOptions.Multiline)]
    private static partial Regex Statement();

    [GeneratedRegex(@"\{[^}]*\}|\[[^\]]*\]|[^\s,]+")]
    private static partial Regex Operand();

    [GeneratedRegex(@"%\w+")]
    private static partial Regex Register();

    private sealed record Instruction(string Text, string Label, string Jump, bool IsGuarded, bool Loads, string[] Targets, string[] Sources, string[] Steering);
}
