using GpuRsa.Cpu.Emitted.Machine;
using GpuRsa.Cpu.Lanes;
using Pointer = GpuRsa.Cpu.Emitted.Machine.Pointer;

namespace GpuRsa.Tests.Emitted;

/// <summary>A routine has left its bounds.</summary>
internal sealed class BoundException(string message) : Exception(message);

/// <summary>
/// Runs a routine over intervals in place of numbers. Nothing is negative, so an interval runs from zero, and a lane
/// holds its top. Every rule below is monotonic, so what holds for the tops holds for all inputs below them.
/// </summary>
/// <param name="factorsMustFit">Whether it is a fault for a factor to have bits that the multiplier ignores.</param>
internal sealed class Bounds(bool factorsMustFit)
{
    private readonly Dictionary<int, ulong[]>[] _memory = [[], [], [], []];

    /// <summary>
    /// Says that no lane of these vectors exceeds a limit. A routine may read nothing else, until it has written it.
    /// </summary>
    public Bounds Given(Pointer pointer, int first, int count, ulong limit)
    {
        ulong[] lanes = [.. Enumerable.Repeat(limit, Digits.Lanes)];
        for (int vector = first; vector < first + count; vector++)
            _memory[(int)pointer][vector] = lanes;
        return this;
    }

    /// <summary>The most that a lane of these vectors can hold.</summary>
    public ulong Largest(Pointer pointer, int first, int count) =>
        Enumerable.Range(first, count).Max(vector => Read(FixedAddress.OfVector(pointer, vector)).Max());

    /// <exception cref="BoundException">A lane can overflow.</exception>
    public Bounds Run(Listing listing)
    {
        ulong[][] registers = [.. Enumerable.Range(0, Allocator.Registers).Select(_ => new ulong[Digits.Lanes])];
        ulong[] result = new ulong[Digits.Lanes];
        Array.ForEach(registers, register => Array.Fill(register, ulong.MaxValue));
        foreach (Instruction instruction in Allocator.Allocate(listing, Convention.Linux).Instructions)
        {
            ulong[] target = registers[instruction.Target], left = registers[instruction.Left];
            if (instruction is { Op: Op.Store, Memory: { } place })
            {
                _memory[(int)place.Base][place.Bytes / FixedAddress.VectorBytes] = [.. target];
                continue;
            }
            ulong[] right = instruction.Memory is { } address ? Read(address) : registers[instruction.Right];
            for (int lane = 0; lane < result.Length; lane++)
                result[lane] = Top(in instruction, lane, target, left, right);
            (registers[instruction.Target], result) = (result, target);
        }
        return this;
    }

    private static ulong Sum(ulong a, ulong b) => a + b >= a ? a + b : throw new BoundException("A sum can overflow.");

    private ulong[] Read(FixedAddress address) =>
        _memory[(int)address.Base].GetValueOrDefault(address.Bytes / FixedAddress.VectorBytes)
        ?? throw new InvalidOperationException($"{address} is read, and was neither given nor written.");

    private ulong Top(in Instruction instruction, int lane, ulong[] target, ulong[] left, ulong[] right)
    {
        const ulong Low52 = (1UL << 52) - 1;
        (ulong a, ulong b, int count) = (left[lane], right[lane], instruction.Immediate);
        switch (instruction.Op)
        {
            case Op.Zero: return 0;
            case Op.Copy: return b;
            case Op.Add: return Sum(a, b);
            case Op.And: return Math.Min(a, b);
            case Op.ShiftRight: return b >> count;
            case Op.ShiftRightEach: return a;
            case Op.ShiftLeft:
                return b <= ulong.MaxValue >> count ? b << count : throw new BoundException("A shift can overflow.");
            case Op.Multiply32: return Factor(a, uint.MaxValue) * Factor(b, uint.MaxValue);
            case Op.Align: return lane + count < Digits.Lanes ? right[lane + count] : left[lane + count - Digits.Lanes];
            case Op.Select: return ulong.MaxValue;
            case Op.BroadcastOne or Op.BroadcastTwo:
                int first = instruction.Memory!.Value.Bytes % FixedAddress.VectorBytes / sizeof(ulong);
                return right[first + (instruction.Op == Op.BroadcastTwo ? lane % 2 : 0)];
            case Op.AddLow or Op.AddHigh:
                ulong high = Math.BigMul(Factor(a, Low52) << 12, Factor(b, Low52), out _);
                return Sum(target[lane], instruction.Op == Op.AddHigh ? high : Low52);
            default: throw new InvalidOperationException($"No rule covers {instruction.Op}.");
        }
    }

    private ulong Factor(ulong top, ulong most) =>
        top <= most || !factorsMustFit ? Math.Min(top, most) : throw new BoundException("A factor can be too long.");
}
