using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using GpuRsa.Keys.Formats;

namespace GpuRsa.Keys.Lists;

/// <summary>
/// One search of one input for its entries, through every wrapper in it. The limits hold for the whole.
/// </summary>
internal sealed class KeySearch(ReadOnlySpan<char> password) : IDisposable
{
    public const int MaxWrappers = 8;
    private const int MaxEntries = 10_000;

    // A PFX tells a null password from an empty one.
    private readonly char[]? _password =
        Unsafe.IsNullRef(ref MemoryMarshal.GetReference(password)) ? null : password.ToArray();

    private List<KeyEntry> _entries = [];

    /// <summary>How many wrappers lie round the text being read. Entering the outermost text makes it 0.</summary>
    private int _wrappers = -1;

    public ReadOnlySpan<char> Password => _password;

    public PasswordWork Work { get; } = new();

    public int Count => _entries.Count;

    /// <summary>Whether the text being read came out of another, such as a string out of JSON.</summary>
    public bool IsInWrapper => _wrappers > 0;

    /// <summary>Why nothing was found, if that is how the search ends.</summary>
    public string? Remark { get; set; }

    public void Add(ParsedKey key) => Add(new KeyEntry { Key = key });

    public void Add(KeyEntry entry)
    {
        _entries.Add(entry);
        if (_entries.Count > MaxEntries)
            throw Refuse.PastLimit("The input has too many entries: the limit is 10,000.");
    }

    /// <summary>The entries that were added after <see cref="Count"/> was <paramref name="count"/>.</summary>
    public List<KeyEntry> Since(int count) => _entries[count..];

    public void InBytes(ReadOnlySpan<byte> data)
    {
        // Binary files may have been joined, to each other or to text.
        int before = Count;
        while (BinaryEntries.Read(data, this) is > 0 and int length)
        {
            data = data[length..];
            if (!BinaryEntries.StartsClearly(data))
                break;
        }
        if (Count == before || data.Length >= TextEntries.ShortestKey)
            InText(KeyText.Decode(data));
    }

    public void InText(string text)
    {
        try
        {
            if (++_wrappers > MaxWrappers)
                throw Refuse.TooDeep("key's wrapping", MaxWrappers);
            TextEntries.Read(KeyText.Clean(text), this);
        }
        finally
        {
            _wrappers--;
        }
    }

    /// <summary>Hands over what was found. Null if that is nothing.</summary>
    public KeyEntries? Finish()
    {
        if (Count == 0)
            return null;
        KeyEntries found = new(_entries);
        _entries = [];
        return found;
    }

    public void Dispose()
    {
        _password.AsSpan().Clear();
        foreach (KeyEntry entry in _entries)
            entry.Key.Dispose();
    }
}
