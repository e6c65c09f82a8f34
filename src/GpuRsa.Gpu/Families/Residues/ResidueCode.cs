using GpuRsa.Gpu.Ptx;

namespace GpuRsa.Gpu.Families.Residues;

/// <summary>The kernels of one <see cref="ResidueShape"/> on one card.</summary>
internal sealed class ResidueCode
{
    public ResidueCode(ResidueLayout layout)
    {
        Type limbs = RegisterRow.OfLength(layout.Constants.Limbs / ChainTeam(layout.Bits));
        Type row = RegisterRow.OfLength(layout.RowWords);
        Type power = typeof(ResiduePower<,>).MakeGenericType(row, Baked.TypeFor(layout));

        Layout = layout;
        Power = new(power.GetMethod(nameof(ResiduePower<,>.Raise))!, layout.Threads, Groups: 1, layout.SharedWords);
        BuildWords = Step(typeof(ModulusKernels), nameof(ModulusKernels.BuildWords));
        BuildMatrix = Step(typeof(ModulusKernels), nameof(ModulusKernels.BuildMatrix));
        Enter = Step(typeof(MontgomeryEntry<>).MakeGenericType(limbs), nameof(MontgomeryEntry<>.Enter));
        Encode = Step(typeof(ResidueEncoding), nameof(ResidueEncoding.Encode));
        Decode = Step(typeof(ResidueDecoding<>).MakeGenericType(limbs), nameof(ResidueDecoding<>.Decode));
    }

    public ResidueLayout Layout { get; }

    public KernelCode Power { get; }

    public KernelCode BuildWords { get; }

    public KernelCode BuildMatrix { get; }

    public KernelCode Enter { get; }

    public KernelCode Encode { get; }

    public KernelCode Decode { get; }

    /// <summary>The threads for each number in the kernels that use carry chains. Each has at most 16 limbs.</summary>
    public static int ChainTeam(int bits) => bits <= 2048 ? 4 : 8;

    /// <summary>A kernel before or after the exponentiation.</summary>
    private KernelCode Step(Type kernels, string name) =>
        new(kernels.GetMethod(name)!, Math.Min(Layout.Threads, ResidueLayout.Warpgroup), Groups: 3);
}
