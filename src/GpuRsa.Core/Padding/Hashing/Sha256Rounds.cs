using System.Runtime.CompilerServices;

namespace GpuRsa.Padding.Hashing;

/// <summary>SHA-256's compression function (FIPS 180-4, 6.2.2), one message for each lane. May leak: nothing.</summary>
/// <remarks>
/// The state is eight words. To absorb a block, its 16 words are expanded into a schedule of 64, a copy of the state
/// goes through a round for each of those, and the result is added to the state. It is all additions, rotations and
/// bitwise logic, at fixed addresses. One-letter names are the standard's.
/// </remarks>
internal static class Sha256Rounds<T> where T : unmanaged, IHashLanes<T>
{
    public const int StateWords = 8, ScheduleWords = 64;
    private const int BlockWords = 16;

    private static ReadOnlySpan<uint> Initial =>
        [0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19];

    private static ReadOnlySpan<uint> Constants =>
    [
        0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
        0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
        0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
        0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
        0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
        0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
        0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
        0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
    ];

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void Start(Span<T> state)
    {
        for (int i = 0; i < StateWords; i++)
            state[i] = T.Broadcast(Initial[i]);
    }

    /// <summary>Absorbs the block that starts <paramref name="schedule"/>, and overwrites the words after it.</summary>
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public static void Compress(Span<T> state, Span<T> schedule)
    {
        Expand(schedule);
        T a = state[0], b = state[1], c = state[2], d = state[3];
        T e = state[4], f = state[5], g = state[6], h = state[7];

        // The standard moves each word along by one name after a round. Here the words stay and the arguments move,
        // which brings the names back to their places after eight rounds.
        for (int i = 0; i < ScheduleWords; i += 8)
        {
            ReadOnlySpan<T> w = schedule.Slice(i, 8);
            ReadOnlySpan<uint> k = Constants.Slice(i, 8);
            Round(a, b, c, ref d, e, f, g, ref h, w[0] + T.Broadcast(k[0]));
            Round(h, a, b, ref c, d, e, f, ref g, w[1] + T.Broadcast(k[1]));
            Round(g, h, a, ref b, c, d, e, ref f, w[2] + T.Broadcast(k[2]));
            Round(f, g, h, ref a, b, c, d, ref e, w[3] + T.Broadcast(k[3]));
            Round(e, f, g, ref h, a, b, c, ref d, w[4] + T.Broadcast(k[4]));
            Round(d, e, f, ref g, h, a, b, ref c, w[5] + T.Broadcast(k[5]));
            Round(c, d, e, ref f, g, h, a, ref b, w[6] + T.Broadcast(k[6]));
            Round(b, c, d, ref e, f, g, h, ref a, w[7] + T.Broadcast(k[7]));
        }
        state[0] += a;
        state[1] += b;
        state[2] += c;
        state[3] += d;
        state[4] += e;
        state[5] += f;
        state[6] += g;
        state[7] += h;
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private static void Expand(Span<T> schedule)
    {
        Span<T> w = schedule[..ScheduleWords];
        for (int i = BlockWords; i < ScheduleWords; i++)
        {
            T early = w[i - 15], late = w[i - 2];
            w[i] = w[i - 16] + w[i - 7]
                + T.Xor(T.RotateRight(early, 7), T.RotateRight(early, 18), early >>> 3)
                + T.Xor(T.RotateRight(late, 17), T.RotateRight(late, 19), late >>> 10);
        }
    }

    /// <summary>Leaves the standard's next e in <paramref name="d"/>, and its next a in <paramref name="h"/>.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static void Round(T a, T b, T c, ref T d, T e, T f, T g, ref T h, T word)
    {
        T t1 = h + word + T.Select(e, f, g) + T.Xor(T.RotateRight(e, 6), T.RotateRight(e, 11), T.RotateRight(e, 25));
        d += t1;
        h = t1 + T.Majority(a, b, c) + T.Xor(T.RotateRight(a, 2), T.RotateRight(a, 13), T.RotateRight(a, 22));
    }
}
