using System.Numerics;
using System.Security.Cryptography;
using GpuRsa.Backends;
using GpuRsa.Buffers;
using GpuRsa.Cpu.Lanes;

namespace GpuRsa.Generation;

/// <summary>
/// Runs many searches side by side, so that their Miller-Rabin rounds make batches. No two primes share a search, since
/// they would then be close enough to give their keys away.
/// </summary>
internal static class PrimeFinder
{
    /// <summary>
    /// A search proposes at most bits/16 candidates at once. After the sieve about one in bits/30 is prime, so more
    /// would mostly be wasted.
    /// </summary>
    private const int BitsForEachCandidate = 16;

    /// <summary>With a sound back end, fewer than one search in 2^100 needs 5·bits candidates.</summary>
    private const int MostCandidatesForEachBit = 5;

    public static BigInteger[] FindVarTime(int bits, int count, RsaBackend backend, CancellationToken cancellation)
    {
        PrimeSieve sieve = new(bits);
        PrimeSearch[] searches = [.. Enumerable.Range(0, count).Select(_ => new PrimeSearch(bits, sieve))];
        try
        {
            int batchRows = Math.Max(count, backend.Threads * Digits.Lanes);
            int triedByEach = 0;
            List<PrimeSearch> open = [.. searches];
            while (open.Count > 0)
            {
                // As searches end, the rest propose more, so that the batches stay full.
                int proposals = Math.Min(batchRows / open.Count, bits / BitsForEachCandidate);
                triedByEach += proposals;
                if (triedByEach > MostCandidatesForEachBit * bits)
                {
                    throw new CryptographicException(
                        $"No prime was found where many must lie, so {backend.Description} is computing wrongly.");
                }
                Propose(open, proposals, backend.Threads, cancellation);
                TestProposals(open, bits, backend, cancellation);
                open.RemoveAll(search => search.Done);
            }
            return [.. searches.Select(search => search.Prime)];
        }
        finally
        {
            foreach (PrimeSearch search in searches)
                search.Dispose();
        }
    }

    /// <summary>A search may have to sieve first, so this is worth several threads.</summary>
    private static void Propose(List<PrimeSearch> open, int proposals, int threads, CancellationToken cancellation) =>
        Parts.Run(open.Count, Math.Min(open.Count, threads), (from, to) =>
        {
            for (int i = from; i < to; i++)
            {
                cancellation.ThrowIfCancellationRequested();
                open[i].Propose(proposals);
            }
        });

    private static void TestProposals(
        List<PrimeSearch> open, int bits, RsaBackend backend, CancellationToken cancellation)
    {
        (PrimeSearch Search, int Proposal)[] rows =
            [.. open.SelectMany(search => search.Proposed.Select((_, proposal) => (search, proposal)))];
        void Write(int row, Span<byte> candidate) => rows[row].Search.Write(rows[row].Proposal, candidate);
        MillerRabinJob job = new(bits, rows.Length, Write);
        backend.Run(new Work(job.Shape), job, cancellation);

        int first = 0;
        foreach (PrimeSearch search in open)
        {
            search.Hear(job.Passed.AsSpan(first, search.Proposed.Count));
            first += search.Proposed.Count;
        }
    }
}
