using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics;
using GpuRsa.Cpu.Emitted.Machine;
using static System.Runtime.CompilerServices.MethodImplOptions;
using Lanes = System.Runtime.Intrinsics.Vector512<ulong>;

namespace GpuRsa.Tests.Emitted;

/// <summary>
/// Runs a routine on any processor, as Intel's manual describes each instruction. It is written for Windows, whose
/// rules include Linux's, and checks the alignments and the registers that must survive.
/// </summary>
internal sealed unsafe class Interpreter(Code code) : Routine(code.ScratchVectors)
{
    private const ulong Garbage = 0xDEAD_BEEF_DEAD_BEEF;

    private readonly Instruction[] _instructions = [.. code.Instructions];

    public static Routine Load(Listing listing) => new Interpreter(Allocator.Allocate(listing, Convention.Windows));

    [MethodImpl(AggressiveOptimization)]
    public override void Run(void* result, void* first, void* second, void* scratch)
    {
        ReadOnlySpan<nint> pointers = [(nint)result, (nint)first, (nint)second, (nint)scratch];
        Span<Lanes> registers = stackalloc Lanes[Allocator.Registers];
        for (int register = 0; register < registers.Length; register++)
            registers[register] = Vector512.Create(Garbage + (ulong)register);

        foreach (ref readonly Instruction instruction in _instructions.AsSpan())
        {
            ref Lanes target = ref registers[instruction.Target];
            ref Lanes left = ref registers[instruction.Left];
            ref Lanes right = ref registers[instruction.Right];
            if (instruction.Memory is { } address)
            {
                nint place = pointers[(int)address.Base] + address.Bytes;
                if (place % FixedAddress.VectorBytes != 0 && instruction.Op is not (Op.BroadcastOne or Op.BroadcastTwo))
                    Assert.Fail($"{instruction} is not aligned.");
                right = ref *(Lanes*)place;
            }
            Execute(instruction.Op, instruction.Immediate, ref target, in left, ref right);
        }

        for (int register = 6; register <= 15; register++)
        {
            if (registers[register] != Vector512.Create(Garbage + (ulong)register))
                Assert.Fail($"Register {register} did not survive.");
        }
    }

    [MethodImpl(AggressiveInlining)]
    private static void Execute(Op op, int immediate, ref Lanes target, in Lanes left, ref Lanes right)
    {
        const ulong Low52 = (1UL << 52) - 1;
        switch (op)
        {
            case Op.Zero: target = Lanes.Zero; break;
            case Op.Copy: target = right; break;
            case Op.Store: right = target; break;
            case Op.BroadcastOne: target = Vector512.Create(Unsafe.As<Lanes, ulong>(ref right)); break;
            case Op.BroadcastTwo: target = Vector512.Create(Unsafe.As<Lanes, Vector128<ulong>>(ref right)); break;
            case Op.Add: target = left + right; break;
            case Op.And: target = left & right; break;
            case Op.ShiftLeft: target = right << immediate; break;
            case Op.ShiftRight: target = right >> immediate; break;
            case Op.ShiftRightSigned: target = (right.AsInt64() >> immediate).AsUInt64(); break;
            case Op.Select when immediate == 0xB8: target = Vector512.ConditionalSelect(left, right, target); break;
            case Op.Align: target = Align(low: right, high: left, immediate); break;
            case Op.Multiply32:
                for (int i = 0; i < Lanes.Count; i++)
                    Lane(target, i) = (ulong)(uint)Lane(left, i) * (uint)Lane(right, i);
                break;
            case Op.AddLow:
                for (int i = 0; i < Lanes.Count; i++)
                    Lane(target, i) += (Lane(left, i) * Lane(right, i)) & Low52;
                break;
            case Op.AddHigh:
                for (int i = 0; i < Lanes.Count; i++)
                    Lane(target, i) += Math.BigMul(Lane(left, i) << 12, Lane(right, i) & Low52, out _);
                break;
            case Op.ShiftRightEach:
                for (int i = 0; i < Lanes.Count; i++)
                    Lane(target, i) = Lane(right, i) < 64 ? Lane(left, i) >> (int)Lane(right, i) : 0;
                break;
            default: throw new ArgumentOutOfRangeException(nameof(op));
        }
    }

    [MethodImpl(AggressiveInlining)]
    private static ref ulong Lane(in Lanes vector, int lane) =>
        ref Unsafe.Add(ref Unsafe.As<Lanes, ulong>(ref Unsafe.AsRef(in vector)), lane);

    private static Lanes Align(Lanes low, Lanes high, int lane)
    {
        Lanes* both = stackalloc Lanes[] { low, high };
        return Vector512.Load((ulong*)both + lane);
    }
}
