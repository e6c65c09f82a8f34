using Mono.Cecil;

namespace GpuRsa.Tests.Layering;

/// <summary>
/// Which source folder uses which, read from a compiled assembly. Public types all share one namespace, and some
/// are partial, so code is placed by the file that its debug symbols name.
/// </summary>
internal sealed class FolderUses
{
    private readonly ModuleDefinition _module;
    private readonly string _project;

    private FolderUses(ModuleDefinition module) => (_module, _project) = (module, module.Assembly.Name.Name);

    /// <summary>Folders are paths from the project's own, which is the empty path.</summary>
    public static Use[] Read(string assembly)
    {
        using ModuleDefinition module = ModuleDefinition.ReadModule(assembly, new() { ReadSymbols = true });
        FolderUses reader = new(module);
        return [.. module.GetTypes().SelectMany(reader.UsesOf).Where(use => use.From != use.To).Distinct()];
    }

    private static IEnumerable<MemberReference> Parts(MemberReference member) => member switch
    {
        GenericInstanceType type => [type.ElementType, .. type.GenericArguments.SelectMany(Parts)],
        GenericInstanceMethod method => [.. Parts(method.ElementMethod), .. method.GenericArguments.SelectMany(Parts)],
        TypeSpecification type => Parts(type.ElementType),
        FieldReference field => Parts(field.DeclaringType),
        MethodReference and not MethodDefinition => Parts(member.DeclaringType),
        _ => [member],
    };

    private static IEnumerable<MemberReference> NamedBy(MethodDefinition method) =>
    [
        method.ReturnType,
        .. method.Parameters.Select(parameter => parameter.ParameterType),
        .. (method.Body?.Instructions ?? []).Select(instruction => instruction.Operand).OfType<MemberReference>(),
    ];

    private IEnumerable<Use> UsesOf(TypeDefinition type)
    {
        MemberReference[] declared =
        [
            type.BaseType,
            .. type.Interfaces.Select(each => each.InterfaceType),
            .. type.Fields.Select(field => field.FieldType),
        ];

        // The compiler keeps the lambdas of every part of a partial class in one type, so its fields say nothing.
        IEnumerable<Use> ofType = type.Name.StartsWith('<') ? [] : Between(type, declared.OfType<MemberReference>());
        return ofType.Concat(type.Methods.Where(method => !method.HasBody || FileOf(method) is not null)
            .SelectMany(method => Between(method, NamedBy(method))));
    }

    private IEnumerable<Use> Between(MemberReference user, IEnumerable<MemberReference> named) =>
        from used in named.SelectMany(Parts)
        let source = FolderOf(user)
        let target = FolderOf(used)
        where source is not null && target is not null
        select new Use(source, target, $"{(user.DeclaringType ?? user).Name} uses {(used.DeclaringType ?? used).Name}");

    private static string? FileOf(MethodDefinition method) =>
        method.DebugInformation.SequencePoints.FirstOrDefault()?.Document.Url.Replace('\\', '/');

    /// <summary>Null for another assembly's member, and for one that the compiler made.</summary>
    private string? FolderOf(MemberReference member) => member switch
    {
        MethodDefinition method => FileOf(method) is { } file ? FolderOf(file) : FolderOf(method.DeclaringType),
        TypeDefinition type when type.Module == _module && !type.Name.StartsWith('<') => FolderOf(type),
        _ => null,
    };

    private string? FolderOf(TypeDefinition type)
    {
        if (type.Name.StartsWith('<'))
            return null;
        string[] files = [.. type.Methods.Select(FileOf).OfType<string>()];
        string? namesake = files.FirstOrDefault(file => file.EndsWith($"/{type.Name}.cs", StringComparison.Ordinal));
        if ((namesake ?? files.FirstOrDefault()) is { } home)
            return FolderOf(home);
        if (type.IsNested)
            return FolderOf(type.DeclaringType);

        // An enum or an interface has no code. If it is internal, its namespace names its folder.
        string root = _project == "GpuRsa.Core" ? "GpuRsa." : $"{_project}.";
        bool namesFolder = type.Namespace.StartsWith(root, StringComparison.Ordinal);
        return namesFolder ? type.Namespace[root.Length..].Replace('.', '/') : null;
    }

    private string? FolderOf(string file)
    {
        string marker = $"/src/{_project}/";
        int at = file.LastIndexOf(marker, StringComparison.Ordinal);
        return at < 0 ? null : string.Join('/', file[(at + marker.Length)..].Split('/')[..^1]);
    }

    internal sealed record Use(string From, string To, string Example);
}
