using System.Collections.Concurrent;
using GpuRsa.Gpu.Families;
using GpuRsa.Gpu.Ptx;

namespace GpuRsa.Gpu.Devices;

/// <summary>What a kernel may be used for, by the known answers that it has given.</summary>
internal enum Trust
{
    None,

    /// <summary>
    /// Private operations. Their known answer tests little of an exponent, but the card checks every result.
    /// </summary>
    WithCheck,

    /// <summary>Any work. It has raised arbitrary numbers to exponents of several windows.</summary>
    WithoutCheck,
}

/// <summary>
/// One GPU with its loaded kernels, which engines and threads share. It holds no secret: buffers belong to streams.
/// </summary>
/// <remarks>
/// This and <see cref="CardStream"/> are all that the rest knows of the hardware. The folder Cuda has the real pair,
/// and the tests have one that runs the same kernels on the CPU.
/// </remarks>
internal abstract class Card(string name, CardTraits traits)
{
    public string Name => name;

    public CardTraits Traits => traits;

    /// <summary>The kernels that have passed a known-answer test here.</summary>
    public ConcurrentDictionary<KernelCode, Trust> Trusted { get; } = new();

    /// <summary>
    /// The kernels that the driver could not fit in the registers. It would keep the rest where we cannot wipe it.
    /// </summary>
    public ConcurrentDictionary<KernelCode, bool> Spilling { get; } = new();

    public bool Spills(Shape shape) => !Spilling.IsEmpty && shape.Kernels(traits).Any(Spilling.ContainsKey);

    /// <summary>Claims the card, unless that has been done. Any other use does so too.</summary>
    public virtual void Open() { }

    /// <summary>Compiles a kernel, unless that has been done, and notes whether it spills.</summary>
    public abstract void Load(KernelCode code);

    public abstract CardStream OpenStream();
}
