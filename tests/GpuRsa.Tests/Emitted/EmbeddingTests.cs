using System.Globalization;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;
using GpuRsa.Backends;
using GpuRsa.Cpu;
using GpuRsa.Cpu.Emitted.Machine;
using GpuRsa.Cpu.Lanes;
using GpuRsa.Tests.Backends;
using Pointer = GpuRsa.Cpu.Emitted.Machine.Pointer;

namespace GpuRsa.Tests.Emitted;

/// <summary>What emitted code does to its process. All but the last test run on any x86-64.</summary>
public sealed unsafe class EmbeddingTests
{
    private static readonly KeyShape Shape = KeyShape.Of(512);

    [Fact]
    public void PagesOfCodeAreExecutableAndNotWritable()
    {
        SkipUnlessX64();
        void* code = ExecutableMemory.Create([0xB8, 42, 0, 0, 0, 0xC3]); // mov eax, 42; ret
        Assert.Equal(42, ((delegate* unmanaged<int>)code)());
        if (OperatingSystem.IsWindows())
        {
            const uint ExecuteRead = 0x20;
            const int InformationLength = 48, ProtectAt = 9;
            uint* information = stackalloc uint[InformationLength / sizeof(uint)];
            Assert.Equal(InformationLength, VirtualQuery(code, information, InformationLength));
            Assert.Equal(ExecuteRead, information[ProtectAt]);
            return;
        }
        ulong address = (ulong)code;
        static ulong Hex(string text) => ulong.Parse(text, NumberStyles.HexNumber, CultureInfo.InvariantCulture);
        string[] mapping = File.ReadLines("/proc/self/maps")
            .Select(line => line.Split('-', 2).SelectMany(part => part.Split(' ')).ToArray())
            .Single(fields => Hex(fields[0]) <= address && address < Hex(fields[1]));
        Assert.Equal("r-xp", mapping[2]);
    }

    [Theory, InlineData(0), InlineData(1), InlineData(2), InlineData(3)]
    public void EachArgumentArrivesInTheRegisterThatTheConventionNames(int argument)
    {
        SkipUnlessX64();
        int register = Convention.Current.Arguments[argument];
        // mov rax, register; ret
        byte[] move = [(byte)(register < 8 ? 0x48 : 0x4C), 0x89, (byte)(0xC0 | ((register & 7) << 3)), 0xC3];
        var routine =
            (delegate* unmanaged[SuppressGCTransition]<nint, nint, nint, nint, nint>)ExecutableMemory.Create(move);
        Assert.Equal(100 + argument, routine(100, 101, 102, 103));
    }

    [Fact]
    public void MxcsrKeepsItsValueThroughManagedArithmeticAndACollection()
    {
        SkipUnlessX64();
        VectorGuard guard = new();
        uint before = guard.ExchangeMxcsr(VectorGuard.ConstantTimeMxcsr);
        using CpuBackend backend = new(threads: 1, LaneKinds.Portable[0]);
        RowJob job = Shape.PublicJob(3);
        backend.Run(new Work(RsaPublicKey.FromParameters(Shape.Parameters)), job, default);
        GC.Collect(0);
        Assert.Equal(0x1FBFu, guard.ExchangeMxcsr(before));
        job.AssertAllRight();
    }

    // The refusal comes at any point in the emitting of the two sizes that a private operation needs.
    [Theory, InlineData(Form.Batch, 14), InlineData(Form.SpreadWithIfma, 8)]
    public void WhereExecutablePagesAreRefusedThePortableLanesServe(Form form, int routines) =>
        Assert.All(Enumerable.Range(0, routines), granted =>
        {
            int asked = 0;
            LaneKind kind = TestKinds.Of(form, listing =>
                asked++ < granted ? Interpreter.Load(listing) : throw new UnauthorizedAccessException());
            using CpuBackend backend = new(threads: 1, kind);
            using RsaPrivateKey key = Shape.Create();
            Assert.Contains(kind.Name, backend.Description);
            foreach (RowJob job in (RowJob[])[Shape.PrivateJob(3), Shape.PrivateJob(3)])
            {
                backend.Run(new Work(key.Numbers), job, default);
                job.AssertAllRight();
            }
            Assert.Equal(granted + 1, asked);
            Assert.Contains($"{LaneKinds.Portable[0]}; executable pages are refused", backend.Description);
            Assert.DoesNotContain(kind.Name, backend.Description);
            Assert.Same(LaneKinds.Portable[0], Assert.Single(key.Numbers.Tables.Entries).Layout);
        });

    [Fact]
    public void AJobRunsUnderTheConstantTimeMxcsrAndLeavesTheRegistersWiped()
    {
        Assert.SkipUnless(Processor.CanEmit, "This process cannot run AVX-512.");
        VectorGuard guard = Processor.Guard!;
        using Arena arena = new();
        Vector512<long>* seen = arena.Take<Vector512<long>>(16);
        Routine dump = OnUpperRegisters(Op.Store), fill = OnUpperRegisters(Op.Copy);
        using CpuBackend backend = new(threads: 1);
        using RsaPrivateKey key = Shape.Create();

        const uint RoundingDown = 0x3F80, ControlBits = 0xFFC0;
        uint during = 0, original = guard.ExchangeMxcsr(RoundingDown);
        backend.Run(new Work(key.Numbers), Shape.PrivateJob(1).Again(1, draining: () =>
        {
            during = guard.ExchangeMxcsr(VectorGuard.ConstantTimeMxcsr);
            new Span<long>(seen, 16 * Digits.Lanes).Fill(0x5EC2E7);
            fill.Run(seen, null, null, null);
        }), default);
        dump.Run(seen, null, null, null);
        uint after = guard.ExchangeMxcsr(original);

        Assert.Equal((0x1FBFu, RoundingDown), (during, after & ControlBits));
        Assert.Equal(-1, new Span<long>(seen, 16 * Digits.Lanes).IndexOfAnyExcept(0));
    }

    /// <summary>Loads or stores registers 16 to 31, which the runtime's own code seldom touches.</summary>
    private static NativeRoutine OnUpperRegisters(Op op) => new(new(
        [.. Enumerable.Range(0, 16)
            .Select(i => new Instruction(op, (byte)(16 + i), Memory: FixedAddress.OfVector(Pointer.Result, i)))],
        ScratchVectors: 0));

    private static void SkipUnlessX64() => Assert.SkipUnless(
        RuntimeInformation.ProcessArchitecture == Architecture.X64
            && (OperatingSystem.IsLinux() || OperatingSystem.IsWindows()),
        "Code is emitted only for x86-64, on Linux and Windows.");

    [DllImport("kernel32")]
    private static extern nint VirtualQuery(void* address, void* information, nint length);
}
