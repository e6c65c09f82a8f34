using System.Globalization;
using Microsoft.Win32.SafeHandles;

namespace GpuRsa.Tests.Engine;

/// <summary>This process's managed heap, native heap and pinned buffers, freed parts included. Linux only.</summary>
internal static class ProcessMemory
{
    /// <summary>
    /// Searches for the complement of <paramref name="inverted"/>, so that the search does not find its own pattern.
    /// </summary>
    public static bool HoldsComplementOf(ReadOnlySpan<byte> inverted)
    {
        Assert.SkipUnless(OperatingSystem.IsLinux(), "The search reads memory through Linux's /proc.");
        using SafeFileHandle memory = File.OpenHandle("/proc/self/mem");
        byte[] chunk = GC.AllocateArray<byte>(1 << 20, pinned: true);
        foreach ((long start, long end) in WritableRanges())
        {
            for (long at = start; at < end; at += chunk.Length - inverted.Length)
            {
                Span<byte> bytes = chunk.AsSpan(0, (int)Math.Min(chunk.Length, end - at));
                try
                {
                    bytes = bytes[..RandomAccess.Read(memory, bytes, at)];
                }
                catch (IOException) // A device's registers, or a range that has been given back since.
                {
                    break;
                }
                bool found = HoldsComplement(bytes, inverted);
                bytes.Clear();
                if (found)
                    return true;
            }
        }
        return false;
    }

    private static bool HoldsComplement(ReadOnlySpan<byte> bytes, ReadOnlySpan<byte> inverted)
    {
        ReadOnlySpan<byte> start = [(byte)~inverted[0], (byte)~inverted[1], (byte)~inverted[2]];
        while (bytes.IndexOf(start) is >= 0 and int at && at + inverted.Length <= bytes.Length)
        {
            int same = 0;
            while (same < inverted.Length && bytes[at + same] == (byte)~inverted[same])
                same++;
            if (same == inverted.Length)
                return true;
            bytes = bytes[(at + 1)..];
        }
        return false;
    }

    /// <summary>Stacks, which follow a guard page, are left out: the system saves registers there.</summary>
    private static IEnumerable<(long Start, long End)> WritableRanges()
    {
        long endOfGuard = 0;
        foreach (string line in File.ReadAllLines("/proc/self/maps"))
        {
            string[] fields = line.Split(['-', ' '], 3);
            long start = long.Parse(fields[0], NumberStyles.HexNumber, null);
            long end = long.Parse(fields[1], NumberStyles.HexNumber, null);
            if (fields[2].StartsWith("---", StringComparison.Ordinal) && end - start == Environment.SystemPageSize)
                endOfGuard = end;
            bool isStack = start == endOfGuard || line.EndsWith("[stack]", StringComparison.Ordinal);
            if (fields[2].StartsWith("rw", StringComparison.Ordinal) && !isStack)
                yield return (start, end);
        }
    }
}
