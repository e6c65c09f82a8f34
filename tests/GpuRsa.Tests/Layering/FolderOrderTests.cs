using static GpuRsa.Tests.Layering.FolderUses;

namespace GpuRsa.Tests.Layering;

/// <summary>Holds the folders to the order in docs/architecture.md.</summary>
public sealed class FolderOrderTests
{
    /// <summary>A folder may use only those before it. The empty name is the project's own folder.</summary>
    public static TheoryData<string, string[]> Orders => new()
    {
        {
            "GpuRsa.Core",
            [
                "Arithmetic", "Buffers", "Diagnostics", "Disk", "Keys", "Backends", "Cpu", "Padding", "Blinding",
                "Generation", "Engine", "Files",
            ]
        },
        { "GpuRsa.Gpu", ["Ptx", "Families", "Plans", "Devices", "Hybrid", ""] },
    };

    [Theory, MemberData(nameof(Orders))]
    public void AFolderUsesOnlyThoseBeforeIt(string project, string[] order)
    {
        Use[] uses = UsesIn(project);
        IEnumerable<string> folders = uses.SelectMany(use => (string[])[use.From, use.To]);
        Assert.Equal(order.Order(), folders.Select(Outermost).Distinct().Order());

        int Rank(string folder) => Array.IndexOf(order, Outermost(folder));
        AssertNone(uses.Where(use => Rank(use.To) > Rank(use.From)));
    }

    /// <summary>A folder and those inside it may know each other, as an interface and its kinds do.</summary>
    [Theory, InlineData("GpuRsa.Core"), InlineData("GpuRsa.Gpu")]
    public void FoldersSideBySideFormNoCycle(string project)
    {
        List<Use> left = [.. UsesIn(project).Select(BetweenSiblings).OfType<Use>()];
        Assert.NotEmpty(left);

        // A folder that uses none, or that none uses, is on no cycle. What cannot be peeled off so is on one.
        for (int before = -1; before != left.Count;)
        {
            before = left.Count;
            HashSet<string> users = [.. left.Select(use => use.From)], used = [.. left.Select(use => use.To)];
            left.RemoveAll(use => !users.Contains(use.To) || !used.Contains(use.From));
        }
        AssertNone(left);
    }

    private static Use[] UsesIn(string project)
    {
        string assembly = Path.Combine(AppContext.BaseDirectory, $"{project}.dll");
        Assert.SkipUnless(File.Exists(Path.ChangeExtension(assembly, ".pdb")), "The debug symbols are absent.");
        return Read(assembly);
    }

    private static string Outermost(string folder) => folder.Split('/')[0];

    /// <summary>The same use, between the two folders at which its paths part. Null if one holds the other.</summary>
    private static Use? BetweenSiblings(Use use)
    {
        string[] from = use.From.Split('/', StringSplitOptions.RemoveEmptyEntries);
        string[] to = use.To.Split('/', StringSplitOptions.RemoveEmptyEntries);
        int shared = from.AsSpan().CommonPrefixLength(to);
        return shared < Math.Min(from.Length, to.Length)
            ? use with { From = string.Join('/', from[..(shared + 1)]), To = string.Join('/', to[..(shared + 1)]) }
            : null;
    }

    private static void AssertNone(IEnumerable<Use> uses)
    {
        string[] lines = [.. uses.Select(use => $"{use.From} -> {use.To}: {use.Example}").Distinct().Order()];
        Assert.True(lines.Length == 0, string.Join('\n', lines));
    }
}
