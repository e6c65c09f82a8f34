using GpuRsa.Cpu;
using GpuRsa.Cpu.Emitted.Machine;
using GpuRsa.Cpu.Lanes;
using GpuRsa.Tests.Backends;
using static GpuRsa.Tests.Emitted.TestKinds;

namespace GpuRsa.Tests.Emitted;

/// <summary>
/// The interpreter is slow, so it takes fewer rows, and leaves the longest numbers to
/// <see cref="EmittedProductTests"/>.
/// </summary>
public abstract class InterpretedContract : BackendContract
{
    private protected InterpretedContract(LaneKind kind) : base(new CpuBackend(threads: 1, kind)) { }

    private protected override IEnumerable<KeyShape> Keys => base.Keys.Where(key => key.Bits is <= 1025 or 2048);

    private protected override IEnumerable<int> ModulusBits => base.ModulusBits.Where(bits => bits <= 2048);

    private protected override IEnumerable<int> BatchSizes => base.BatchSizes.Where(count => count <= 33);

    private protected override int[] TenantBits => [512];

    private protected override int DistinctRows(int modulusBits) => modulusBits <= 521 ? 19 : 3;

    private protected override int ExponentBits(int modulusBits) => Math.Min(modulusBits, 70);
}

public sealed class InterpretedBatchContract() : InterpretedContract(Interpreted(Form.Batch));

public sealed class InterpretedSpreadContract() : InterpretedContract(Interpreted(Form.SpreadWithIfma));

public sealed class InterpretedPlainSpreadContract() : InterpretedContract(Interpreted(Form.SpreadWithoutIfma));

public sealed class NativeBatchContract() : BackendContract(new CpuBackend(threads: 2, Native(Form.Batch)));

public sealed class NativeSpreadContract() : BackendContract(new CpuBackend(threads: 2, Native(Form.SpreadWithIfma)));

public sealed class NativePlainSpreadContract()
    : BackendContract(new CpuBackend(threads: 2, Native(Form.SpreadWithoutIfma)));

/// <summary>
/// Runs the machine code that Windows would get on Linux, behind four moves that put the arguments where Windows has
/// them.
/// </summary>
public sealed class WindowsCodeContract() : BackendContract(new CpuBackend(threads: 2, Kind))
{
    private static LaneKind Kind
    {
        get
        {
            Assert.SkipUnless(OperatingSystem.IsLinux(), "On Windows the other contracts run this code.");
            return Native(Form.Batch, Load) with { ForFew = Native(Form.SpreadWithIfma, Load) };
        }
    }

    private protected override IEnumerable<KeyShape> Keys => base.Keys.Where(key => key.Bits <= 4096);

    private static Routine Load(Listing listing) => new WindowsRoutine(Allocator.Allocate(listing, Convention.Windows));

    private sealed unsafe class WindowsRoutine(Code code) : Routine(code.ScratchVectors)
    {
        // mov r8, rdx; mov r9, rcx; mov rcx, rdi; mov rdx, rsi; and then xor edi, edi; xor esi, esi.
        private readonly void* _entry = ExecutableMemory.Create(
        [
            0x49, 0x89, 0xD0, 0x49, 0x89, 0xC9, 0x48, 0x89, 0xF9, 0x48, 0x89, 0xF2, 0x31, 0xFF, 0x31, 0xF6,
            .. Encoder.Encode(code.Instructions, Convention.Windows),
        ]);

        public override void Run(void* result, void* first, void* second, void* scratch) =>
            ((delegate* unmanaged<void*, void*, void*, void*, void>)_entry)(
                result, first, (byte*)second + Encoder.BiasOfSecond, scratch);
    }
}
