using System.Security.Cryptography;
using GpuRsa.Backends;
using GpuRsa.Cpu;
using GpuRsa.Cpu.Lanes;
using GpuRsa.Tests.Gpu;

namespace GpuRsa.Tests.Backends;

public sealed class KeyLanesTests
{
    [Theory, InlineData(WorkKind.Public), InlineData(WorkKind.Private)]
    internal void ALoneOtherExponentIsNoticedInAnyLane(WorkKind kind)
    {
        KeyShape usual = KeyShape.Of(512), other = usual with { E = 3 };
        using CpuBackend backend = new(threads: 1);
        for (int odd = 0; odd < Digits.Lanes; odd++)
        {
            RSAParameters[] keys = [.. Enumerable.Repeat(usual.Parameters, Digits.Lanes)];
            keys[odd] = other.Parameters;
            using KeyedRows rows = new(keys, kind, [.. Enumerable.Repeat(1, Digits.Lanes)]);
            backend.AssertComputes(rows.Work, rows.Job);
        }
    }
}
