using System.Buffers.Binary;
using System.Diagnostics;

namespace GpuRsa.Cpu.Emitted.Machine;

/// <summary>
/// Turns instructions into x86-64 machine code. Each is 512 bits wide and unmasked, and is laid out as Intel's manual
/// has it in volume 2, chapter 2: four bytes of EVEX prefix, the opcode, a ModRM byte, and perhaps an offset and
/// an immediate.
/// </summary>
internal static class Encoder
{
    /// <summary>
    /// An offset takes one byte, and not four, if it lies within 128 vectors either way. Long code runs only as fast as
    /// it is fetched, and most is read at <see cref="Pointer.Second"/>. So the caller passes that this much too high,
    /// which brings its first 256 vectors into reach.
    /// </summary>
    public const int BiasOfSecond = 128 * FixedAddress.VectorBytes;

    private const int LongestInstruction = 11;

    /// <summary>endbr64, which marks the target of an indirect call.</summary>
    public static ReadOnlySpan<byte> Entry => [0xF3, 0x0F, 0x1E, 0xFA];

    /// <summary>vzeroupper, without which the caller's SSE code would run slowly, and ret.</summary>
    private static ReadOnlySpan<byte> Exit => [0xC5, 0xF8, 0x77, 0xC3];

    public static ReadOnlySpan<byte> Encode(List<Instruction> instructions, Convention convention)
    {
        Span<byte> code = new byte[Entry.Length + LongestInstruction * instructions.Count + Exit.Length];
        Entry.CopyTo(code);
        int length = Entry.Length;
        for (int i = 0; i < instructions.Count; i++)
            length += Write(instructions[i], convention, code[length..]);
        Exit.CopyTo(code[length..]);
        return code[..(length + Exit.Length)];
    }

    private static Opcode Describe(Op op) => op switch
    {
        Op.Zero => new(Map: 1, 0xEF),                                         // vpxorq
        Op.Copy => new(Map: 1, 0x6F),                                         // vmovdqa64
        Op.Store => new(Map: 1, 0x7F),                                        // vmovdqa64
        Op.Add => new(Map: 1, 0xD4),                                          // vpaddq
        Op.And => new(Map: 1, 0xDB),                                          // vpandq
        Op.Multiply32 => new(Map: 1, 0xF4),                                   // vpmuludq
        Op.ShiftLeft => new(Map: 1, 0x73, Extension: 6),                      // vpsllq
        Op.ShiftRight => new(Map: 1, 0x73, Extension: 2),                     // vpsrlq
        Op.ShiftRightSigned => new(Map: 1, 0x72, Extension: 4),               // vpsraq
        Op.ShiftRightEach => new(Map: 2, 0x45),                               // vpsrlvq
        Op.BroadcastOne => new(Map: 2, 0x59, BytesRead: 8),                   // vpbroadcastq
        Op.BroadcastTwo => new(Map: 2, 0x5A, BytesRead: 16, IsWide: false),   // vbroadcasti32x4
        Op.AddLow => new(Map: 2, 0xB4),                                       // vpmadd52luq
        Op.AddHigh => new(Map: 2, 0xB5),                                      // vpmadd52huq
        Op.Align => new(Map: 3, 0x03),                                        // valignq
        Op.Select => new(Map: 3, 0x25),                                       // vpternlogq
        _ => throw new ArgumentOutOfRangeException(nameof(op)),
    };

    /// <summary>Returns the count of bytes written.</summary>
    private static int Write(Instruction instruction, Convention convention, Span<byte> code)
    {
        const int WithShortOffset = 1, WithLongOffset = 2, WithRegister = 3;
        Opcode opcode = Describe(instruction.Op);

        // An instruction has three fields for registers. A shift by an immediate spends the first on its opcode.
        bool isShift = opcode.Extension > 0;
        int first = isShift ? opcode.Extension : instruction.Target;
        int second = isShift ? instruction.Target : instruction.Left;
        (int third, int mode, int offset) = (instruction.Right, WithRegister, 0);
        if (instruction.Memory is { } address)
        {
            third = convention.Arguments[(int)address.Base];
            offset = address.Bytes - (address.Base == Pointer.Second ? BiasOfSecond : 0);

            // A short offset counts in units of what the instruction reads.
            Debug.Assert(offset % opcode.BytesRead == 0);
            bool isShort = offset / opcode.BytesRead is >= sbyte.MinValue and <= sbyte.MaxValue;
            mode = isShort ? WithShortOffset : WithLongOffset;
        }

        // ModRM holds the low three bits of the first and the third. The prefix holds their other bits and all of the
        // second, inverted. Its third byte also has a bit that is always set, and stands for the old prefix 66.
        const int Evex = 0x62, Wide = 0x80, AlwaysSet = 0x04, Prefix66 = 0x01, Bits512 = 0x40;
        int highBits = (Bit(~first, 3) << 7) | (Bit(~third, 4) << 6) | (Bit(~third, 3) << 5) | (Bit(~first, 4) << 4);
        code[0] = Evex;
        code[1] = (byte)(highBits | opcode.Map);
        code[2] = (byte)((opcode.IsWide ? Wide : 0) | ((~second & 15) << 3) | AlwaysSet | Prefix66);
        code[3] = (byte)(Bits512 | (Bit(~second, 4) << 3));
        code[4] = opcode.Byte;
        code[5] = (byte)((mode << 6) | ((first & 7) << 3) | (third & 7));

        int length = 6;
        if (mode == WithShortOffset)
            code[length++] = (byte)(offset / opcode.BytesRead);
        if (mode == WithLongOffset)
        {
            BinaryPrimitives.WriteInt32LittleEndian(code[length..], offset);
            length += sizeof(int);
        }
        bool hasImmediate = isShift || opcode.Map == 3;
        if (hasImmediate)
            code[length++] = instruction.Immediate;
        return length;
    }

    private static int Bit(int number, int place) => (number >> place) & 1;

    /// <summary>
    /// An instruction's line in Intel's manual. Maps 1, 2 and 3 are its 0F, 0F38 and 0F3A, the extension is the digit
    /// after its slash, and wide is its W1.
    /// </summary>
    private readonly record struct Opcode(
        byte Map, byte Byte, byte Extension = 0, byte BytesRead = FixedAddress.VectorBytes, bool IsWide = true);
}
