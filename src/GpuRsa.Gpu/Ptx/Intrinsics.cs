using System.Reflection;
using ILGPU;
using ILGPU.Backends.PTX;
using ILGPU.IR;
using ILGPU.IR.Intrinsics;
using ILGPU.IR.Types;
using ILGPU.IR.Values;
using static ILGPU.Backends.RegisterAllocator<ILGPU.Backends.PTX.PTXRegisterKind>;

namespace GpuRsa.Gpu.Ptx;

/// <summary>Turns a kernel's calls of whole-row operations into unrolled PTX.</summary>
/// <remarks>
/// ILGPU compiles a kernel's loops and addressing, but it unrolls nothing and knows no carry flag. So we print the
/// arithmetic ourselves. A whole-row operation is a pair of methods with one name, in one static class:
/// <list type="bullet">
/// <item>
/// The algorithm takes a <see cref="Machine"/>. Then it takes a <c>Word[]</c> for each register row, a
/// <see cref="Word"/> for each number, an <see cref="Address"/> for each reference and an <c>int</c> for each constant.
/// </item>
/// <item>
/// The stub is what kernels call, and is marked <see cref="IntrinsicImplementationAttribute"/>. Its body runs the
/// algorithm on a plain machine, and serves only ILGPU's CPU accelerator, on which the tests run.
/// </item>
/// </list>
/// When ILGPU compiles for a card and meets a call of a stub, it calls <see cref="Print"/>. That runs the algorithm on
/// a <see cref="PtxMachine"/>, with the names of the registers that hold the arguments.
/// </remarks>
internal static class Intrinsics
{
    private const BindingFlags Statics = BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic;

    /// <summary>Call before a back end is made from the context.</summary>
    public static void Register(Context context, IEnumerable<Assembly> assemblies)
    {
        PTXIntrinsic printer = new(((PTXIntrinsic.Handler)Print).Method, IntrinsicImplementationMode.GenerateCode);
        IEnumerable<MethodInfo> stubs =
            from assembly in assemblies
            from type in assembly.GetTypes()
            where type is { IsAbstract: true, IsSealed: true } // That is, a static class.
            from method in type.GetMethods(Statics)
            where method.IsDefined(typeof(IntrinsicImplementationAttribute))
            select method;
        foreach (MethodInfo stub in stubs)
            context.GetIntrinsicManager().RegisterMethod(stub, printer);
    }

    private static void Print(PTXBackend backend, PTXCodeGenerator generator, Value call)
    {
        PtxMachine machine = new(generator, TargetOf(backend));
        MethodInfo algorithm = AlgorithmOf(((MethodCall)call).Target.Source);
        IEnumerable<object> operands = algorithm.GetParameters().Skip(1)
            .Select((parameter, i) => Operand(generator, parameter.ParameterType, call[i].Resolve()));
        if (algorithm.Invoke(null, [machine, .. operands]) is not Word[] result)
            return;

        // The rest of the kernel looks for the result in registers of ILGPU's choice.
        Word[] targets = Flatten(generator, generator.Allocate(call));
        foreach ((Word target, Word word) in targets.Zip(result))
            machine.Print("mov.b32", target, word);
    }

    private static PtxTarget TargetOf(PTXBackend backend) => backend.Architecture.Major switch
    {
        9 => PtxTarget.Sm90a,
        8 => PtxTarget.Sm80,
        _ => PtxTarget.Sm60,
    };

    private static MethodInfo AlgorithmOf(MethodBase stub) =>
        stub.DeclaringType!.GetMethods(Statics).Single(method => method.Name == stub.Name && TakesMachine(method));

    private static bool TakesMachine(MethodInfo method) =>
        method.GetParameters() is [var first, ..] && first.ParameterType == typeof(Machine);

    /// <summary>An argument of the stub, as the type that the algorithm takes.</summary>
    private static object Operand(PTXCodeGenerator generator, Type type, Value value)
    {
        if (type == typeof(int))
            return ((PrimitiveValue)value).Int32Value;

        Word[] words = Flatten(generator, generator.Load(value));
        if (type == typeof(Address))
            return new Address(words[0], Space(value));
        return type == typeof(Word) ? words[0] : words;
    }

    /// <summary>ILGPU holds a struct as a tree of registers. These are its leaves, in order.</summary>
    private static Word[] Flatten(PTXCodeGenerator generator, Register register) => register is CompoundRegister row
        ? [.. row.Children.SelectMany(child => Flatten(generator, child))]
        : [PtxMachine.Name(generator.EnsureHardwareRegister((PrimitiveRegister)register))];

    private static string Space(Value pointer) => ((PointerType)pointer.Type).AddressSpace switch
    {
        MemoryAddressSpace.Global => "global",
        MemoryAddressSpace.Shared => "shared",
        var other => throw new NotSupportedException($"ILGPU left a pointer in the {other} space."),
    };
}
