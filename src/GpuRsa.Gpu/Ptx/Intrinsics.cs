using System.Reflection;
using ILGPU;
using ILGPU.Backends.PTX;
using ILGPU.IR;
using ILGPU.IR.Intrinsics;
using ILGPU.IR.Types;
using ILGPU.IR.Values;
using static ILGPU.Backends.RegisterAllocator<ILGPU.Backends.PTX.PTXRegisterKind>;

namespace GpuRsa.Gpu.Ptx;

/// <summary>
/// Turns a kernel's calls of whole-row operations into unrolled PTX. Such an operation is a pair of methods with
/// one name. The one that kernels call is marked <see cref="IntrinsicImplementationAttribute"/>, and its body serves
/// the CPU accelerator. The other is the algorithm: it takes a <see cref="Machine"/>, then a <c>Word[]</c> for each
/// row, a <see cref="Word"/> for each number, an <see cref="Address"/> for each reference and an <c>int</c> for each constant.
/// </summary>
internal static class Intrinsics
{
    private const BindingFlags Statics = BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic;

    /// <summary>Call before a back end is made from the context.</summary>
    public static void Register(Context context, IEnumerable<Assembly> assemblies)
    {
        PTXIntrinsic printer = new(((PTXIntrinsic.Handler)Print).Method, IntrinsicImplementationMode.GenerateCode);
        foreach (Type type in assemblies.SelectMany(assembly => assembly.GetTypes()).Where(type => type is { IsAbstract: true, IsSealed: true }))
        {
            foreach (MethodInfo method in type.GetMethods(Statics).Where(method => method.IsDefined(typeof(IntrinsicImplementationAttribute))))
                context.GetIntrinsicManager().RegisterMethod(method, printer);
        }
    }

    private static void Print(PTXBackend backend, PTXCodeGenerator generator, Value call)
    {
        PtxMachine machine = new(generator, backend.Architecture.Major switch { 9 => PtxTarget.Sm90a, 8 => PtxTarget.Sm80, _ => PtxTarget.Sm60 });
        Word[] Flatten(Register register) => register is CompoundRegister row
            ? [.. row.Children.SelectMany(Flatten)]
            : [PtxMachine.Name(generator.EnsureHardwareRegister((PrimitiveRegister)register))];

        object Argument(Type type, Value value) =>
            type == typeof(int) ? ((PrimitiveValue)value).Int32Value
            : type == typeof(Word[]) ? Flatten(generator.Load(value))
            : type == typeof(Word) ? Flatten(generator.Load(value))[0]
            : new Address(Flatten(generator.Load(value))[0], Space(value));

        MethodBase called = ((MethodCall)call).Target.Source;
        MethodInfo algorithm = called.DeclaringType!.GetMethods(Statics)
            .Single(method => method.Name == called.Name && method.GetParameters() is [var first, ..] && first.ParameterType == typeof(Machine));
        object[] arguments = [machine, .. algorithm.GetParameters()[1..].Select((parameter, i) => Argument(parameter.ParameterType, call[i].Resolve()))];
        if (algorithm.Invoke(null, arguments) is not Word[] result)
            return;
        foreach ((Word target, Word word) in Flatten(generator.Allocate(call)).Zip(result))
            machine.Print("mov.b32", target, word);
    }

    private static string Space(Value pointer) => ((PointerType)pointer.Type).AddressSpace switch
    {
        MemoryAddressSpace.Global => "global",
        MemoryAddressSpace.Shared => "shared",
        var other => throw new NotSupportedException($"ILGPU left a pointer in the {other} space."),
    };
}
