using GpuRsa.Cpu.Emitted.Batch;
using GpuRsa.Cpu.Emitted.Machine;
using GpuRsa.Cpu.Emitted.Spread;
using GpuRsa.Cpu.Lanes;

namespace GpuRsa.Cpu.Emitted;

/// <summary>The kinds of arithmetic whose products are machine code that we write at run time.</summary>
internal static class EmittedKinds
{
    /// <summary>For full batches, with AVX-512 IFMA.</summary>
    public static LaneKind Batch(Loader load)
    {
        RoutineCache<BatchRoutines> code = new(variants: 1, (bits, _) => new(new BatchForm(bits), load));
        return new("emitted IFMA", Digits.Lanes, Create) { Code = code };

        Multiplier Create(int bits, int lanes, Arena arena) => new BatchMultiplier(code.Get(bits, lanes), arena);
    }

    /// <summary>For a few numbers, with AVX-512 IFMA.</summary>
    public static LaneKind SpreadWithIfma(Loader load) => Spread("emitted IFMA spread", SpreadForm.WithIfma, load);

    /// <summary>For a few numbers, with any AVX-512.</summary>
    public static LaneKind SpreadWithoutIfma(Loader load) =>
        Spread("emitted AVX-512F spread", SpreadForm.WithoutIfma, load);

    /// <summary>The forms for one number and for two have the same R, so they share a key's tables.</summary>
    private static LaneKind Spread(string name, Func<int, int, SpreadForm> form, Loader load)
    {
        RoutineCache<SpreadRoutines> code = new(variants: 2, (bits, numbers) => new(form(bits, numbers), load));
        return new(name, Width: 2, Create) { Code = code };

        Multiplier Create(int bits, int lanes, Arena arena) =>
            new SpreadMultiplier(code.Get(bits, lanes), lanes, arena);
    }
}
