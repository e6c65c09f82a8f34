using System.Runtime.InteropServices;
using System.Security.Cryptography;

namespace GpuRsa.Server.Access;

/// <summary>Finds the client that a token belongs to.</summary>
internal sealed class ClientTable(IReadOnlyList<(byte[] TokenHash, Client Client)> entries)
{
    private const int WordsInHash = SHA256.HashSizeInBytes / sizeof(ulong);

    private readonly byte[] _hashes = [.. entries.SelectMany(entry => entry.TokenHash)];

    /// <summary>Entry i is at place i + 1, so that place 0 means nobody.</summary>
    private readonly Client?[] _clients = [null, .. entries.Select(entry => entry.Client)];

    public int ClientCount => _clients.OfType<Client>().Distinct().Count();

    /// <summary>
    /// Compares every word of every hash, so the time tells nothing of how near a guess came. No two entries have the
    /// same hash, so at most one puts its place into <c>found</c>.
    /// </summary>
    public Client? Find(ReadOnlySpan<char> token)
    {
        if (token.Length is 0 or > Token.MaxLength)
            return null;
        Span<ulong> given = stackalloc ulong[WordsInHash];
        Token.Hash(token, MemoryMarshal.AsBytes(given));

        ReadOnlySpan<ulong> known = MemoryMarshal.Cast<byte, ulong>(_hashes);
        ulong found = 0;
        for (int entry = 0; entry < entries.Count; entry++)
        {
            ulong difference = 0;
            for (int word = 0; word < WordsInHash; word++)
                difference |= given[word] ^ known[entry * WordsInHash + word];

            // Either a number or its negation has the top bit set, unless the number is zero.
            ulong differs = (difference | (0 - difference)) >> 63;
            ulong allOnesIfEqual = differs - 1;
            found |= allOnesIfEqual & (ulong)(entry + 1);
        }
        return _clients[found];
    }
}
