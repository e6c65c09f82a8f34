using System.Security.Cryptography;

namespace GpuRsa;

/// <summary>Why a GPU could not be used.</summary>
public enum GpuProblem
{
    /// <summary>No NVIDIA driver is installed.</summary>
    NoDriver,

    /// <summary>The driver finds no card, or not the one that was asked for.</summary>
    NoDevice,

    /// <summary>The card or the driver is too old.</summary>
    TooOld,

    /// <summary>The card's memory is full. A later call may succeed.</summary>
    OutOfMemory,

    /// <summary>The card is busy or was lost, a launch failed, or a kernel failed its known-answer test.</summary>
    DeviceError,
}

/// <summary>There is no usable GPU, or it failed. The message gives the cause.</summary>
public sealed class GpuException : CryptographicException
{
    internal GpuException(GpuProblem problem, string message) : base(message) => Problem = problem;

    /// <summary>The kind of cause.</summary>
    public GpuProblem Problem { get; }

    /// <summary>Whether the same card may work later, as when it is full or another process holds it.</summary>
    internal bool IsTemporary { get; init; }
}
