namespace GpuRsa;

/// <summary>An NVIDIA card, as its driver describes it.</summary>
public sealed class GpuDevice
{
    internal GpuDevice(int index, string name, Version computeCapability, long memoryBytes, string? unusableReason)
    {
        Index = index;
        Name = name;
        ComputeCapability = computeCapability;
        MemoryBytes = memoryBytes;
        UnusableReason = unusableReason;
    }

    /// <summary>Its number in <see cref="RsaEngineOptions.Devices"/>.</summary>
    public int Index { get; }

    /// <summary>Its model.</summary>
    public string Name { get; }

    /// <summary>Its generation; 6.0 is the oldest that works.</summary>
    public Version ComputeCapability { get; }

    /// <summary>All of its memory.</summary>
    public long MemoryBytes { get; }

    /// <summary>Why it cannot be used, or null when it can.</summary>
    public string? UnusableReason { get; }
}
