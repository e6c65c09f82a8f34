namespace GpuRsa.Padding.Hashing;

/// <summary>
/// A vector that holds one 32-bit word of each of several messages, a message to each lane. Every operation works on
/// all the lanes alike, in a time that does not depend on their values.
/// </summary>
/// <remarks>
/// A tile is sixteen of these vectors, and so has room for 64 bytes of each message. It is laid out in one of two ways.
/// As rows, the first lane's 64 bytes come first, then the second's, which is how messages are copied in and out. As
/// words, vector i holds word i of every lane, which is how they are hashed. Each layout is the other's transpose.
/// </remarks>
internal interface IHashLanes<T> where T : unmanaged, IHashLanes<T>
{
    /// <summary>The number of lanes.</summary>
    static abstract int Count { get; }

    static abstract T Broadcast(uint word);

    static abstract T operator +(T a, T b);

    static abstract T operator >>>(T a, int bits);

    static abstract T RotateRight(T a, int bits);

    static abstract T Xor(T a, T b, T c);

    /// <summary>Each bit is what at least two of the three have there.</summary>
    static abstract T Majority(T a, T b, T c);

    /// <summary>Takes each bit from <paramref name="ifSet"/> or <paramref name="ifClear"/>.</summary>
    static abstract T Select(T bits, T ifSet, T ifClear);

    /// <summary>Turns a tile of big-endian rows into words, and may overwrite the rows.</summary>
    static abstract void ToWords(Span<T> rows, Span<T> words);

    /// <summary>Turns a tile of words into big-endian rows, and may overwrite the words.</summary>
    static abstract void ToRows(Span<T> words, Span<T> rows);
}
