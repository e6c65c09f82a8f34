using GpuRsa.Benchmarks.Suites.Measuring;

namespace GpuRsa.Benchmarks.Suites.FadhilYounis;

/// <summary>
/// What the three groups of Fadhil and Younis (2014) share: raw RSA both ways, on every back end and in two other
/// libraries.
/// </summary>
public abstract class FadhilYounisGroup : Experiment
{
    internal const string Encrypt = "encrypt", Decrypt = "decrypt";

    internal static int[] KeySizes =>
        Effort == Effort.Smoke ? [768, 1024] : [768, 1024, 2048, 3072, 4096, 6144, 8192];

    internal virtual int MessageBits(int keyBits) => keyBits - 8;

    /// <summary>The other libraries only loop, so they get just the smallest batch and the largest.</summary>
    internal static IEnumerable<Case> Each(int[] keySizes, params int[] batches) =>
        from operation in (string[])[Encrypt, Decrypt]
        from bits in keySizes
        from batch in batches
        from implementation in Engines.Names.Concat([OtherLibraries.Platform, OtherLibraries.BouncyCastle])
        where Engines.Names.Contains(implementation) || batch == batches[0] || batch == batches[^1]
        select new Case(implementation, bits, batch, operation, OnGpu: implementation == BackendChoice.Gpu);

    internal override GpuWork GpuWorkFor(Case subject) =>
        new(RawRsa.Operation(subject.Bits, subject.Operation == Decrypt), subject.Batch);

    internal override CheckedCall Prepare(Case subject)
    {
        RawRsa batch = new(subject.Bits, subject.Batch, MessageBits(subject.Bits));
        bool decrypt = subject.Operation == Decrypt;
        return subject.Implementation switch
        {
            OtherLibraries.Platform => OtherLibraries.OnPlatform(subject.Bits, batch, decrypt),
            OtherLibraries.BouncyCastle => OtherLibraries.OnBouncyCastle(subject.Bits, batch, decrypt),
            var backend => batch.On(Engines.Get(backend), decrypt),
        };
    }
}

/// <summary>One message of 760 bits, at each key size.</summary>
public class Group1 : FadhilYounisGroup
{
    public override IEnumerable<Case> Cases => Each(KeySizes, 1);

    internal override int MessageBits(int keyBits) => 760;
}

/// <summary>One message a byte shorter than the modulus, at each key size.</summary>
public class Group2 : FadhilYounisGroup
{
    public override IEnumerable<Case> Cases => Each(KeySizes, 1);
}

/// <summary>Batches of 50 to 600 such messages.</summary>
public class Group3 : FadhilYounisGroup
{
    public override IEnumerable<Case> Cases => Each(
        keySizes: By<int[]>([1024], [1024, 2048], [1024, 2048]),
        batches: By<int[]>([50], [50, 150, 300, 600], [50, 100, 200, 300, 400, 500, 600]));
}
