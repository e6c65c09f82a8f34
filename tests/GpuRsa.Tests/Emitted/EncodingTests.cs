using GpuRsa.Cpu.Emitted.Machine;
using Iced.Intel;
using Code = GpuRsa.Cpu.Emitted.Machine.Code;
using Decoded = Iced.Intel.Instruction;
using Encoder = GpuRsa.Cpu.Emitted.Machine.Encoder;
using Instruction = GpuRsa.Cpu.Emitted.Machine.Instruction;
using Pointer = GpuRsa.Cpu.Emitted.Machine.Pointer;

namespace GpuRsa.Tests.Emitted;

/// <summary>
/// Iced, a decoder that owes nothing to our encoder, reads every routine's bytes back. They must be what the
/// interpreter and the proof ran, and must hold no branch, no mask and no address but a fixed distance from an
/// argument.
/// </summary>
public sealed class EncodingTests
{
    private static readonly Register[] LinuxArguments = [Register.RDI, Register.RSI, Register.RDX, Register.RCX];
    private static readonly Register[] WindowsArguments = [Register.RCX, Register.RDX, Register.R8, Register.R9];

    [Theory]
    [InlineData(Form.Batch, 8)]
    [InlineData(Form.SpreadWithIfma, 1), InlineData(Form.SpreadWithIfma, 2)]
    [InlineData(Form.SpreadWithoutIfma, 1), InlineData(Form.SpreadWithoutIfma, 2)]
    public void EveryRoutineDecodesToItsInstructionsAndNothingElse(Form form, int lanes)
    {
        int routines = 0;
        foreach (int bits in TestKinds.Sizes)
        {
            Assert.True(TestKinds.Of(form, listing =>
            {
                routines++;
                if (bits <= 4096)
                    Compare(Allocator.Allocate(listing, Convention.Windows), Convention.Windows);
                Compare(Allocator.Allocate(listing, Convention.Linux), Convention.Linux);
                return new Interpreter(new([], ScratchVectors: 0));
            }).TryPrepare(bits, lanes));
        }
        Assert.Equal(24 * (form == Form.Batch ? 7 : 4), routines);
    }

    [Fact]
    public void TheWipeZeroesEveryRegisterThatIsNotTheCallers()
    {
        int[] Zeroed(Convention convention)
        {
            Code wipe = VectorGuard.Wipe(convention);
            Compare(wipe, convention);
            Assert.All(wipe.Instructions, instruction => Assert.Equal(Op.Zero, instruction.Op));
            return [.. wipe.Instructions.Select(instruction => (int)instruction.Target)];
        }
        Assert.Equal(Enumerable.Range(0, 32), Zeroed(Convention.Linux));
        Assert.Equal([.. Enumerable.Range(0, 6), .. Enumerable.Range(16, 16)], Zeroed(Convention.Windows));
    }

    private static void Compare(Code code, Convention convention)
    {
        ByteArrayCodeReader reader = new(Encoder.Encode(code.Instructions, convention).ToArray());
        Decoder decoder = Decoder.Create(64, reader);
        Register[] arguments = convention == Convention.Windows ? WindowsArguments : LinuxArguments;
        Assert.Equal(Mnemonic.Endbr64, decoder.Decode().Mnemonic);
        foreach (Instruction instruction in code.Instructions)
        {
            decoder.Decode(out Decoded decoded);
            bool isInScratch = instruction.Memory is not { Base: Pointer.Scratch } slot
                || slot.Bytes < code.ScratchVectors * 64;
            if (!IsPlain(decoded) || !Matches(decoded, instruction, arguments) || !isInScratch)
                Assert.Fail($"{instruction} became {decoded}.");
        }
        Assert.Equal(Mnemonic.Vzeroupper, decoder.Decode().Mnemonic);
        Assert.Equal(Iced.Intel.Code.Retnq, decoder.Decode().Code);
        Assert.False(reader.CanReadByte);
    }

    private static bool IsPlain(in Decoded decoded) =>
        decoded is { FlowControl: FlowControl.Next, HasOpMask: false, IsBroadcast: false, MemoryIndex: Register.None };

    // Every register that is named is a vector register, so the arguments, which are the only bases, never change.
    private static bool Matches(in Decoded decoded, Instruction instruction, Register[] arguments)
    {
        (Mnemonic mnemonic, string operands) = Describe(instruction.Op);
        bool matches = decoded.Mnemonic == mnemonic && decoded.OpCount == operands.Length;
        for (int i = 0; matches && i < operands.Length; i++)
        {
            OpKind kind = decoded.GetOpKind(i);
            matches = operands[i] switch
            {
                'i' => kind == OpKind.Immediate8 && decoded.Immediate8 == instruction.Immediate,
                'r' when instruction.Memory is { } address => kind == OpKind.Memory
                    && decoded.MemoryBase == arguments[(int)address.Base]
                    && (long)decoded.MemoryDisplacement64 + (address.Base == Pointer.Second ? Encoder.BiasOfSecond : 0)
                        == address.Bytes,
                char which => kind == OpKind.Register && decoded.GetOpRegister(i) - Register.ZMM0
                    == which switch { 't' => instruction.Target, 'l' => instruction.Left, _ => instruction.Right },
            };
        }
        return matches;
    }

    /// <summary>
    /// The operands are in Intel's order: t for the target, l and r for left and right, and i for the immediate.
    /// </summary>
    private static (Mnemonic, string) Describe(Op op) => op switch
    {
        Op.Zero => (Mnemonic.Vpxorq, "ttt"),
        Op.Copy => (Mnemonic.Vmovdqa64, "tr"),
        Op.Store => (Mnemonic.Vmovdqa64, "rt"),
        Op.BroadcastOne => (Mnemonic.Vpbroadcastq, "tr"),
        Op.BroadcastTwo => (Mnemonic.Vbroadcasti32x4, "tr"),
        Op.Add => (Mnemonic.Vpaddq, "tlr"),
        Op.And => (Mnemonic.Vpandq, "tlr"),
        Op.Multiply32 => (Mnemonic.Vpmuludq, "tlr"),
        Op.AddLow => (Mnemonic.Vpmadd52luq, "tlr"),
        Op.AddHigh => (Mnemonic.Vpmadd52huq, "tlr"),
        Op.ShiftLeft => (Mnemonic.Vpsllq, "tri"),
        Op.ShiftRight => (Mnemonic.Vpsrlq, "tri"),
        Op.ShiftRightSigned => (Mnemonic.Vpsraq, "tri"),
        Op.ShiftRightEach => (Mnemonic.Vpsrlvq, "tlr"),
        Op.Align => (Mnemonic.Valignq, "tlri"),
        Op.Select => (Mnemonic.Vpternlogq, "tlri"),
        _ => throw new ArgumentOutOfRangeException(nameof(op)),
    };
}
