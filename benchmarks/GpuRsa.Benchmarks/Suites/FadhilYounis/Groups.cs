using GpuRsa.Benchmarks.Suites.Measuring;

namespace GpuRsa.Benchmarks.Suites.FadhilYounis;

/// <summary>What the three groups of Fadhil and Younis (2014) share: raw RSA both ways, on every back end and in two other libraries.</summary>
public abstract class FadhilYounisGroup : Experiment
{
    internal const string Encrypt = "encrypt", Decrypt = "decrypt";

    internal static int[] KeySizes => Effort == Effort.Smoke ? [768, 1024] : [768, 1024, 2048, 3072, 4096, 6144, 8192];

    internal virtual int MessageBits => Case.Bits - 8;

    internal static IEnumerable<Case> Each(int[] keySizes, params int[] batches) =>
        from operation in (string[])[Encrypt, Decrypt]
        from bits in keySizes
        from batch in batches
        from implementation in Engines.Names.Concat([Peers.Platform, Peers.BouncyCastle])
        select new Case(implementation, bits, batch, operation);

    internal override Work Prepare()
    {
        RawRsa batch = new(Case.Bits, MessageBits, Case.Batch);
        bool decrypt = Case.Operation == Decrypt;
        return Case.Implementation switch
        {
            Peers.Platform => Peers.OnPlatform(Case.Bits, batch, decrypt),
            Peers.BouncyCastle => Peers.OnBouncyCastle(Case.Bits, batch, decrypt),
            var backend => batch.On(Engines.Get(backend), decrypt),
        };
    }
}

/// <summary>One message of 760 bits, at each key size.</summary>
public class Group1 : FadhilYounisGroup
{
    public override IEnumerable<Case> Cases => Each(KeySizes, 1);

    internal override int MessageBits => 760;
}

/// <summary>One message a byte shorter than the modulus, at each key size.</summary>
public class Group2 : FadhilYounisGroup
{
    public override IEnumerable<Case> Cases => Each(KeySizes, 1);
}

/// <summary>Batches of 50 to 600 such messages.</summary>
public class Group3 : FadhilYounisGroup
{
    public override IEnumerable<Case> Cases => Each(By<int[]>([1024], [1024, 2048], [1024, 2048]), By<int[]>([50], [50, 150, 300, 600], [.. Enumerable.Sequence(50, 600, 50)]));
}
