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
        using Context context = Context.Create(builder => builder.Optimize(OptimizationLevel.O2).Inlining(InliningMode.Aggressive));
        Intrinsics.Register(context, new[] { typeof(PtxCompiler).Assembly, code.Method.Module.Assembly }.Distinct());
        CudaArchitecture architecture = new(target switch { PtxTarget.Sm90a => 9, PtxTarget.Sm80 => 8, _ => 6 }, 0);
        using PTXBackend backend = new(context, architecture, target == PtxTarget.Sm90a ? CudaInstructionSet.ISA_80 : CudaInstructionSet.ISA_70, null!);
        var kernel = (PTXCompiledKernel)backend.Compile(EntryPointDescription.FromExplicitlyGroupedKernel(code.Method), new KernelSpecialization(code.Threads, code.Groups));
        return (kernel.Name, Tidy(kernel.PTXAssembly, $"sm_{architecture.Major}0{(target == PtxTarget.Sm90a ? "a" : "")}"));
    }

    /// <summary>
    /// Mends ILGPU's output. It names the oldest target that its own instructions need, and calls some branches uniform that are not.
    /// It also adds an unused copy of each intrinsic, and numbers names from one counter for the whole process, while the
    /// driver's cache finds only the very same text.
    /// </summary>
    private static string Tidy(string ptx, string target)
    {
        Dictionary<string, int> numbers = [];
        ptx = UnusedFunction().Replace(Target().Replace(ptx, $".target {target}"), "").Replace("bra.uni", "bra", StringComparison.Ordinal);
        return Number().Replace(ptx, number => $"_{(numbers.TryAdd(number.Value, numbers.Count) ? numbers.Count - 1 : numbers[number.Value])}");
    }

    [GeneratedRegex(@"\.target \w+")]
    private static partial Regex Target();

    [GeneratedRegex(@"\.visible \.func [^{;]*(;|\{.*?\n\})\s*", RegexOptions.Singleline)]
    private static partial Regex UnusedFunction();

    [GeneratedRegex(@"(?<=\b(?:L|_[A-Za-z]+))_\d+\b")]
    private static partial Regex Number();
}
