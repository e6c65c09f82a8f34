using System.Text.RegularExpressions;

namespace GpuRsa.Tests.Layering;

/// <summary>Holds the files under src to the two rules of CONTRIBUTING.md that can be counted.</summary>
public sealed partial class ReadabilityTests
{
    private const int MaxColumns = 120;

    [Fact]
    public void FewerThanOneLineInAHundredIsLong()
    {
        SourceFile[] files = ReadSources();
        int lineCount = files.Sum(file => file.Lines.Length);
        string[] longLines =
        [
            .. from file in files
               from line in file.Lines.Index()
               where line.Item.Length > MaxColumns
               select $"{file.Path}:{line.Index + 1}",
        ];
        Assert.True(
            100 * longLines.Length < lineCount,
            $"{longLines.Length} of {lineCount} lines pass {MaxColumns} columns:\n{string.Join('\n', longLines)}");
    }

    /// <summary>
    /// The parts of a partial type count as one, and so do <c>Name</c> and <c>Name&lt;T&gt;</c>. Those are the only
    /// declarations that can share a name within one namespace of one project.
    /// </summary>
    [Fact]
    public void NoTwoTypesShareAName()
    {
        ILookup<string, SourceFile> filesByType = ReadSources()
            .SelectMany(file => file.Find(TopLevelType()), (file, type) => (Type: type, File: file))
            .ToLookup(declared => declared.Type, declared => declared.File);
        Assert.True(filesByType.Contains(nameof(RsaEngine)), "The pattern finds no types.");

        string[] shared =
        [
            .. from files in filesByType
               where files.DistinctBy(file => (file.Project, file.Find(Namespace()).SingleOrDefault())).Count() > 1
               select $"{files.Key}: {string.Join(", ", files.Select(file => file.Path))}",
        ];
        Assert.True(shared.Length == 0, string.Join('\n', shared));
    }

    private static SourceFile[] ReadSources()
    {
        DirectoryInfo? checkout = new(AppContext.BaseDirectory);
        while (checkout is not null && !File.Exists(Path.Join(checkout.FullName, "GpuRsa.sln")))
            checkout = checkout.Parent;
        Assert.SkipWhen(checkout is null, "The tests run outside the checkout, so they cannot read its sources.");

        string root = Path.Join(checkout.FullName, "src");
        return
        [
            .. Directory.GetFiles(root, "*.cs", SearchOption.AllDirectories)
                .Select(path => new SourceFile(Path.GetRelativePath(root, path), File.ReadAllLines(path))),
        ];
    }

    /// <summary>A namespace covers its whole file, so a type that is nested in no other starts in column 1.</summary>
    [GeneratedRegex(@"^(?:[a-z]+ )*(?:class|struct|interface|enum|record|delegate \S+) ([A-Z]\w*)")]
    private static partial Regex TopLevelType();

    [GeneratedRegex(@"^namespace (.+);")]
    private static partial Regex Namespace();

    private sealed record SourceFile(string Path, string[] Lines)
    {
        public string Project => Path.Split('/', '\\')[0];

        /// <summary>The first group of each line that matches.</summary>
        public IEnumerable<string> Find(Regex pattern) =>
            from line in Lines let match = pattern.Match(line) where match.Success select match.Groups[1].Value;
    }
}
