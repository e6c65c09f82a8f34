using System.Numerics;
using System.Security.Cryptography;
using GpuRsa.Backends;
using GpuRsa.Tests.Keys;

namespace GpuRsa.Tests.Backends;

/// <summary>A batch under several keys of one size class, with right answers from BigInteger.</summary>
internal sealed class KeyedRows : IDisposable
{
    private const int DistinctRows = 3;

    /// <param name="keys">Runs take them in turn, each time as a new key object.</param>
    /// <param name="kind">Public or private.</param>
    /// <param name="runs">The length of each run.</param>
    public KeyedRows(IReadOnlyList<RSAParameters> keys, WorkKind kind, IReadOnlyList<int> runs)
    {
        Keys = [.. runs.Select((_, run) => RsaPrivateKey.FromParameters(keys[run % keys.Count]))];
        (byte[] X, byte[] Power)[][] pairs = [.. keys.Select(Pairs)];
        (byte[] X, byte[] Power)[] rows = [.. runs.SelectMany((length, run) =>
            Enumerable.Range(run, length).Select(row => pairs[run % keys.Count][row % DistinctRows]))];
        (byte[][] xs, byte[][] powers) = ([.. rows.Select(row => row.X)], [.. rows.Select(row => row.Power)]);
        Job = kind == WorkKind.Public ? new(xs, powers, rows.Length) : new(powers, xs, rows.Length);

        int end = 0;
        WorkKey[] used =
            [.. Keys.Select(key => new WorkKey(key.PublicKey, kind == WorkKind.Public ? null : key.Numbers))];
        Work = new(new KeySet(used, runs.Select(length => end += length).ToArray()));
    }

    public RsaPrivateKey[] Keys { get; }

    public Work Work { get; }

    public RowJob Job { get; }

    public void Dispose() => Array.ForEach(Keys, key => key.Dispose());

    private static (byte[], byte[])[] Pairs(RSAParameters key)
    {
        (BigInteger n, BigInteger e) = (TestKeys.Number(key.Modulus), TestKeys.Number(key.Exponent));
        BigInteger[] xs = [n / 3, n - 2, BigInteger.ModPow(7, 1001, n)];
        byte[] Row(BigInteger number) => TestKeys.Bytes(number, key.Modulus.Length);
        return [.. xs.Select(x => (Row(x), Row(BigInteger.ModPow(x, e, n))))];
    }
}
