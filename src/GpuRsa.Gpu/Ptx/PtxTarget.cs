namespace GpuRsa.Gpu.Ptx;

/// <summary>The instruction sets that we compile for. A card takes the last one that it has.</summary>
internal enum PtxTarget
{
    /// <summary>Any card from Pascal on.</summary>
    Sm60,

    /// <summary>Adds the integer tensor-core instruction <c>mma.m16n8k32</c>.</summary>
    Sm80,

    /// <summary>Adds <c>wgmma</c>, which Hopper has and later cards do not.</summary>
    Sm90a,
}
