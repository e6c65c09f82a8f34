using System.Collections.Concurrent;
using System.Text.RegularExpressions;
using ILGPU;
using ILGPU.Backends.EntryPoints;
using ILGPU.Backends.PTX;
using ILGPU.Runtime;
using ILGPU.Runtime.Cuda;

namespace GpuRsa.Gpu.Ptx;

/// <summary>Compiles kernels to PTX with ILGPU, each once in a process. It needs no GPU.</summary>
internal static partial class PtxCompiler
{
    private static readonly ConcurrentDictionary<(KernelCode, PtxTarget), Lazy<(string, string)>> Compiled = new();

    public static (string Entry, string Ptx) Compile(KernelCode code, PtxTarget target) =>
        Compiled.GetOrAdd((code, target), _ => new(() => CompileAnew(code, target))).Value;

    // A context of its own lets kernels compile side by side.
    private static (string, string) CompileAnew(KernelCode code, PtxTarget target)
    {
        using Context context = Context.Create(builder => builder
            .Optimize(OptimizationLevel.O2)
            .Inlining(InliningMode.Aggressive));
        Intrinsics.Register(context, new[] { typeof(PtxCompiler).Assembly, code.Method.Module.Assembly }.Distinct());

        (int generation, CudaInstructionSet instructions, string name) = target switch
        {
            PtxTarget.Sm90a => (9, CudaInstructionSet.ISA_80, "sm_90a"),
            PtxTarget.Sm80 => (8, CudaInstructionSet.ISA_70, "sm_80"),
            _ => (6, CudaInstructionSet.ISA_70, "sm_60"),
        };
        using PTXBackend backend = new(context, new CudaArchitecture(generation, 0), instructions, null!);
        var entry = EntryPointDescription.FromExplicitlyGroupedKernel(code.Method);
        var kernel = (PTXCompiledKernel)backend.Compile(entry, new KernelSpecialization(code.Threads, code.Groups));
        return (kernel.Name, Mend(kernel.PTXAssembly, name));
    }

    private static string Mend(string ptx, string target)
    {
        // ILGPU names the oldest target that its own instructions need, and ours may need a later one.
        ptx = Target().Replace(ptx, $".target {target}");

        // It adds a copy of each intrinsic as a function, which nothing calls.
        ptx = UnusedFunction().Replace(ptx, "");

        // It promises that all lanes take a branch alike, even where they do not.
        ptx = ptx.Replace("bra.uni", "bra", StringComparison.Ordinal);
        return Renumber(ptx);
    }

    /// <summary>
    /// ILGPU numbers names from one counter for the whole process, but the driver's cache finds only the very same
    /// text. So names are numbered anew, in the order in which they appear.
    /// </summary>
    private static string Renumber(string ptx)
    {
        Dictionary<string, int> numbers = [];
        return Number().Replace(ptx, old =>
        {
            numbers.TryAdd(old.Value, numbers.Count);
            return $"_{numbers[old.Value]}";
        });
    }

    [GeneratedRegex(@"\.target \w+")]
    private static partial Regex Target();

    [GeneratedRegex(@"\.visible \.func [^{;]*(;|\{.*?\n\})\s*", RegexOptions.Singleline)]
    private static partial Regex UnusedFunction();

    [GeneratedRegex(@"(?<=\b(?:L|_[A-Za-z]+))_\d+\b")]
    private static partial Regex Number();
}
