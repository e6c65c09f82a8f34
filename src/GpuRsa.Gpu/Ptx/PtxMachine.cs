using ILGPU;
using ILGPU.Backends.PTX;

namespace GpuRsa.Gpu.Ptx;

/// <summary>
/// Prints instructions into the kernel that ILGPU is generating. Each result gets a new register, which costs nothing:
/// PTX has as many as it likes, and ptxas maps them onto the card's.
/// </summary>
internal sealed class PtxMachine(PTXCodeGenerator generator, PtxTarget target) : Machine
{
    private const uint WholeWarp = uint.MaxValue, LastLane = 31;

    public PtxTarget Target => target;

    /// <summary>Several registers as one operand.</summary>
    public static Word Vector(IEnumerable<Word> words) => Text($"{{{string.Join(", ", words)}}}");

    /// <summary>The operand for the memory that lies so many bytes past an address.</summary>
    public static Word MemoryAt(Word address, int bytes) => Text($"[{address}+{bytes}]");

    public static Word Text(string operand) => new(0, operand);

    public static Word Name(ILGPU.Backends.RegisterAllocator<PTXRegisterKind>.HardwareRegister register) =>
        Text("%" + PTXRegisterAllocator.GetStringRepresentation(register));

    public void Print(string opcode, params ReadOnlySpan<Word> operands) =>
        generator.Builder.Append('\t').Append(opcode).Append(' ').AppendJoin(", ", operands.ToArray()).Append(";\n");

    /// <summary>Prints an instruction whose result is a new 32-bit register, and returns that.</summary>
    public Word Print32(string opcode, params ReadOnlySpan<Word> operands) => Assign(NewWord(), opcode, operands);

    public Word Print64(string opcode, params ReadOnlySpan<Word> operands) =>
        Assign(Name(generator.AllocateRegister(BasicValueType.Int64, PTXRegisterKind.Int64)), opcode, operands);

    /// <summary>Prints an instruction whose result is several new 32-bit registers, and returns them.</summary>
    public Word[] PrintVector(int length, string opcode, params ReadOnlySpan<Word> operands)
    {
        Word[] words = NewWords(length);
        Assign(Vector(words), opcode, operands);
        return words;
    }

    public Word[] NewWords(int length) => [.. Enumerable.Range(0, length).Select(_ => NewWord())];

    /// <summary>A register of one bit, which can guard an instruction.</summary>
    public Word NewPredicate() => Name(generator.AllocateRegister(BasicValueType.Int1, PTXRegisterKind.Predicate));

    /// <summary>A place to jump to. It takes its name from a register, so that no other has that name.</summary>
    public Word PrintLabel()
    {
        Word label = Text($"At{NewPredicate().Register![1..]}");
        generator.Builder.Append('\t').Append(label).Append(":\n");
        return label;
    }

    public void SyncWarp() => Print("bar.warp.sync", WholeWarp);

    public override Word Join(Word low, Word high) => Print64("mov.b64", Vector([low, high]));

    public override Word[] Split(Word wide) => PrintVector(2, "mov.b64", wide);

    public override Word Shuffle(Word word, Word lane) => Print32("shfl.sync.idx.b32", word, lane, LastLane, WholeWarp);

    public override Word Ballot(Word word)
    {
        Word isSet = Assign(NewPredicate(), "setp.ne.u32", [word, 0]);
        return Print32("vote.sync.ballot.b32", isSet, WholeWarp);
    }

    public override Word[] Load(Address address, int offset, int count) =>
        PrintVector(count, $"ld.{address.Space}{WordsType(count)}", MemoryAt(address.Base, 4 * offset));

    public override void Store(Address address, int offset, Word[] words) =>
        Print($"st.{address.Space}{WordsType(words.Length)}", MemoryAt(address.Base, 4 * offset), Vector(words));

    public override void SyncGroup() => Print("bar.sync", 0);

    /// <summary>Signals a profiler, if there is one. That ptxas keeps the order is observed, not promised.</summary>
    public override void KeepOrder() => Print("pmevent", 0);

    protected override Word Narrow(string opcode, ulong value, params ReadOnlySpan<Word> operands) =>
        Print32(opcode, operands);

    protected override Word Wide(string opcode, ulong value, params ReadOnlySpan<Word> operands) =>
        Print64(opcode, operands);

    /// <summary>PTX marks a carry in with "c" and a carry out with ".cc", as in <c>madc.lo.cc.u32</c>.</summary>
    protected override Word Issue(string verb, string type, Carry use, ulong value, params ReadOnlySpan<Word> operands)
    {
        if (use.HasFlag(Carry.In))
            verb += "c";
        if (use.HasFlag(Carry.Out))
            type = type.Replace(".u32", ".cc.u32");
        return Print32(verb + type, operands);
    }

    private static string WordsType(int count) => count == 1 ? ".u32" : $".v{count}.u32";

    private Word NewWord() => Name(generator.AllocateRegister(BasicValueType.Int32, PTXRegisterKind.Int32));

    private Word Assign(Word result, string opcode, ReadOnlySpan<Word> operands)
    {
        Print(opcode, [result, .. operands]);
        return result;
    }
}
