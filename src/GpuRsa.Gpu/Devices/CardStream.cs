using GpuRsa.Gpu.Families;

namespace GpuRsa.Gpu.Devices;

/// <summary>A queue of commands for a card, with the buffer on the card that they work on.</summary>
/// <remarks>
/// A command returns once it is queued, and the card carries them out in order. Only <see cref="Wait"/> sleeps.
/// The host cannot touch the buffer. It has staging memory instead, and copies go between like offsets of the two.
/// One thread uses a stream at a time. Any member but <see cref="Dispose"/> may throw <see cref="GpuException"/>.
/// </remarks>
internal abstract class CardStream : IDisposable
{
    public abstract Span<byte> Staging { get; }

    /// <summary>
    /// Grows the staging memory and the buffer of an idle stream, if they are too short. New memory holds zeros. The
    /// old is freed first and is not wiped here, so it must hold zeros too. If this throws, either may be empty.
    /// </summary>
    public abstract void Reserve(int stagingBytes, int deviceWords);

    /// <summary>
    /// Copies the first bytes of <see cref="Staging"/> to the card. It may zero some that follow, on both sides.
    /// </summary>
    public abstract void Upload(int bytes);

    public abstract void Launch(Launch launch);

    /// <summary>Copies a range of bytes from the card to <see cref="Staging"/>.</summary>
    public abstract void Download(int start, int end);

    /// <summary>Zeroes the start of the card's buffer.</summary>
    public abstract void Clear(int words);

    /// <summary>
    /// Keeps the thread awake until the commands are done, or for a few milliseconds, so that <see cref="Wait"/> need
    /// not sleep. Only speed depends on it.
    /// </summary>
    public virtual void Poll() { }

    /// <summary>Returns when the card has carried out every command so far.</summary>
    public abstract void Wait();

    public abstract void Dispose();
}
