using System.Collections.Concurrent;
using System.Runtime.InteropServices;
using GpuRsa.Gpu.Devices;
using GpuRsa.Gpu.Families;
using GpuRsa.Gpu.Ptx;

namespace GpuRsa.Tests.Gpu;

/// <summary>
/// Lets a test step in between a pipeline and a card, real or emulated. No kernel is trusted on it at first.
/// </summary>
internal sealed class MeddledCard(Card inner) : Card(inner.Name, inner.Traits)
{
    public ConcurrentQueue<MeddledStream> Streams { get; } = [];

    public Action<MeddledStream, Launch> BeforeLaunch { get; set; } = (_, _) => { };

    /// <summary>Gets the name of each other command that a stream is about to take.</summary>
    public Action<string> BeforeCommand { get; set; } = _ => { };

    /// <summary>Says which kernels the driver is to report as spilling.</summary>
    public Func<KernelCode, bool> PretendsToSpill { get; init; } = _ => false;

    /// <summary>Nothing is left in any memory that a stream holds, and nothing was in any that it freed.</summary>
    public void AssertWiped()
    {
        Assert.NotEmpty(Streams);
        foreach (MeddledStream stream in Streams)
        {
            Assert.False(stream.HasFreedUnwiped, "Staging memory was freed before it was wiped.");
            Assert.False(stream.Staging.ContainsAnyExcept((byte)0), "Staging memory was not wiped.");
            if (!stream.IsDisposed)
                Assert.False(stream.Read().ContainsAnyExcept(0u), "The card's buffer was not wiped.");
        }
    }

    public override void Open() => BeforeCommand(nameof(Open));

    public override void Load(KernelCode code)
    {
        inner.Load(code);
        if (PretendsToSpill(code) || inner.Spilling.ContainsKey(code))
            Spilling[code] = true;
    }

    public override CardStream OpenStream()
    {
        BeforeCommand(nameof(OpenStream));
        MeddledStream stream = new(this, inner.OpenStream());
        Streams.Enqueue(stream);
        return stream;
    }
}

/// <summary>
/// Its staging memory mirrors the card's whole buffer, so a test can read and change any word of that.
/// </summary>
internal sealed class MeddledStream(MeddledCard card, CardStream inner) : CardStream
{
    /// <summary>The name of the step within <see cref="Reserve"/> that gets longer staging memory.</summary>
    public const string Pin = nameof(Pin);

    private int _words, _pinnedBytes;

    public CardStream Inner => inner;

    public bool IsDisposed { get; private set; }

    /// <summary>Whether it has ever given up staging memory that held anything but zeros.</summary>
    public bool HasFreedUnwiped { get; private set; }

    public override Span<byte> Staging => _pinnedBytes > 0 ? inner.Staging : [];

    /// <summary>A copy of the card's buffer, once earlier commands have run.</summary>
    public uint[] Read()
    {
        if (_words == 0)
            return [];
        inner.Wait();
        byte[] kept = inner.Staging.ToArray();
        inner.Download(0, 4 * _words);
        inner.Wait();
        uint[] words = MemoryMarshal.Cast<byte, uint>(inner.Staging)[.._words].ToArray();
        kept.CopyTo(inner.Staging);
        return words;
    }

    public void Flip(int word, int bit)
    {
        uint[] words = Read();
        words[word] ^= 1u << bit;
        byte[] kept = Staging.ToArray();
        MemoryMarshal.AsBytes(words.AsSpan()).CopyTo(Staging);
        inner.Upload(4 * _words);
        inner.Wait();
        kept.CopyTo(Staging);
    }

    public override void Reserve(int stagingBytes, int deviceWords)
    {
        card.BeforeCommand(nameof(Reserve));
        if (stagingBytes > _pinnedBytes)
        {
            FreeStaging(); // First, as a real stream does.
            card.BeforeCommand(Pin);
            _pinnedBytes = stagingBytes;
        }
        inner.Reserve(4 * deviceWords, deviceWords);
        _words = Math.Max(_words, deviceWords);
    }

    public override void Upload(int bytes) => Command(nameof(Upload), () => inner.Upload(bytes));

    public override void Launch(Launch launch)
    {
        card.BeforeLaunch(this, launch);
        Command(nameof(Launch), () => inner.Launch(launch));
    }

    public override void Download(int start, int end) => Command(nameof(Download), () => inner.Download(start, end));

    public override void Clear(int words) => inner.Clear(words);

    public override void Poll() => Command(nameof(Poll), inner.Poll);

    /// <summary>A card whose wait really fails has stopped. So one that only pretends to must stop first.</summary>
    public override void Wait()
    {
        inner.Wait();
        card.BeforeCommand(nameof(Wait));
    }

    public override void Dispose()
    {
        IsDisposed = true;
        FreeStaging();
        inner.Dispose();
    }

    private void FreeStaging()
    {
        HasFreedUnwiped |= Staging.ContainsAnyExcept((byte)0);
        _pinnedBytes = 0;
    }

    private void Command(string name, Action run)
    {
        card.BeforeCommand(name);
        run();
    }
}
