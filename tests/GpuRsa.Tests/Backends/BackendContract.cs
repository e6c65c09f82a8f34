using System.Numerics;
using System.Security.Cryptography;
using GpuRsa.Backends;
using GpuRsa.Tests.Gpu;
using GpuRsa.Tests.Keys;

namespace GpuRsa.Tests.Backends;

/// <summary>
/// What every back end owes the engine, checked against BigInteger and the platform's RSA. A subclass supplies the
/// back end, and may narrow the sizes, for a slow emulator or a single kernel, or widen the batches, for a real card.
/// A case that is left with nothing to run must skip: if it passes without giving the back end a row, it fails.
/// </summary>
public abstract class BackendContract : IDisposable
{
    private static readonly BigInteger LongExponent = (BigInteger.One << 256) - 189;
    private static readonly int[] OrdinaryKeyBits =
        [512, 768, 1024, 1025, 1920, 2047, 2048, 2560, 3072, 3073, 4096, 6144, 8192, 16384];

    private readonly CountingBackend _backend;

    /// <summary>Each test gets a back end of its own, and disposes of it. Making it may skip the test.</summary>
    private protected BackendContract(RsaBackend backend) => _backend = new(backend);

    /// <summary>The ordinary sizes, then the odd keys that people really have. Only those served are run.</summary>
    private protected virtual IEnumerable<KeyShape> Keys =>
    [
        .. OrdinaryKeyBits.Select(KeyShape.Of),
        new(256, 256, 3), new(256, 384, 65537), new(512, 256, 3), new(384, 384, LongExponent),
        new(1088, 960, 65537), new(960, 1088, 3), new(1024, 1024, 3), new(1024, 1024, LongExponent),
    ];

    /// <summary>The longest modulus of each batch of general exponentiations.</summary>
    private protected virtual IEnumerable<int> ModulusBits =>
    [
        1, 2, 31, 32, 33, 64, 255, 256, 257, 512, 521, 1023, 1024, 1025, 1040, 1536,
        2047, 2048, 2049, 3072, 4096, 4097, 6144, 8192, 16383, 16384,
    ];

    /// <summary>Round the edges of a vector, a warp and a thread's portion.</summary>
    private protected virtual IEnumerable<int> BatchSizes =>
        [0, 1, 2, 3, 4, 5, 7, 8, 9, 31, 32, 33, 63, 64, 65, 127, 129, 257];

    /// <summary>The lengths of the runs in a batch under many keys.</summary>
    private protected virtual int[] Runs => [1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 3, 8, 1, 33, 1];

    /// <summary>The size of the keys in each such batch.</summary>
    private protected virtual int[] TenantBits => [512, 1024, 2048];

    /// <summary>The public exponents in each such batch.</summary>
    private protected virtual BigInteger[][] TenantExponents =>
        [[65537], [65537, 3, 65521], [LongExponent, (BigInteger.One << 127) - 1]];

    private protected virtual bool KeepsTables => true;

    private protected RsaBackend Backend => _backend;

    /// <summary>The shape nearest to 256 bits that is served, or none.</summary>
    private IEnumerable<PowerShape> SmallShape => ModulusBits
        .Select(bits => Shape(bits, bits, Math.Min(17, ExponentBits(bits))))
        .Where(Serves)
        .OrderBy(shape => Math.Abs(shape.MaxModulusBits - 256))
        .Take(1);

    [Fact]
    public void ThePublicOperationAgreesWithBigInteger() => Assert.All(
        SomeOrSkip(Keys.Where(ServesPublic), "public operation"),
        key => Run(new(RsaPublicKey.FromParameters(key.Parameters)), key.PublicJob(DistinctRows(key.Bits))));

    [Fact]
    public void ThePrivateOperationUndoesBigIntegersPublicOne() => Assert.All(
        SomeOrSkip(Keys.Where(ServesPrivate), "private operation"),
        key => RunPrivate(key, key.PrivateJob(DistinctRows(key.Bits))));

    [Fact]
    public void ThePrivateOperationGivesThePlatformsSignatures()
    {
        static bool IsUsual(KeyShape key) => key == KeyShape.Of(key.Bits) && key.Bits is 1024 or 2048 or 3072 or 4096;
        byte[] hash = SHA256.HashData("contract"u8);
        byte[] tail = [0, .. Convert.FromHexString("3031300d060960864801650304020105000420"), .. hash];
        Assert.All(SomeOrSkip(Keys.Where(IsUsual).Where(ServesPrivate), "private key of a usual size"), key =>
        {
            using RSA platform = TestKeys.Platform(key.Bits);
            byte[] block = [0, 1, .. Enumerable.Repeat((byte)0xff, key.Bits / 8 - 2 - tail.Length), .. tail];
            byte[] signature = platform.SignHash(hash, HashAlgorithmName.SHA256, RSASignaturePadding.Pkcs1);
            RunPrivate(key, new([block], [signature], count: 1));
        });
    }

    [Theory, InlineData(false), InlineData(true)]
    public void EachRowIsComputedUnderItsOwnKey(bool isPrivate)
    {
        Func<KeyShape, bool> serves = isPrivate ? ServesPrivate : ServesPublic;
        IEnumerable<(int, BigInteger[])> mixes =
            from bits in TenantBits
            from exponents in TenantExponents
            where serves(KeyShape.Of(bits) with { E = exponents.Max() })
            select (bits, exponents);
        WorkKind kind = isPrivate ? WorkKind.Private : WorkKind.Public;
        foreach ((int bits, BigInteger[] exponents) in SomeOrSkip(mixes, "key of the tenants' sizes"))
        {
            // The first use builds the tables, and the second finds them kept.
            using KeyedRows rows = new(TenantKeys.Parameters(bits, exponents), kind, Runs);
            for (int use = 0; use < (KeepsTables ? 2 : 1); use++)
                Run(rows.Work, rows.Job);
        }
    }

    [Fact]
    public void ModPowAgreesWithBigIntegerAtEverySize() =>
        RunShapes(ModulusBits.Select(bits => Shape(bits, bits, ExponentBits(bits))));

    [Fact]
    public void ModPowTakesMixedSizesInOneBatch()
    {
        PowerShape[] Mixed(int bits)
        {
            int exponentBits = Math.Min(20, ExponentBits(bits));
            PowerShape padded = Shape(bits / 2, bits - 3, exponentBits) with { ModulusLength = (bits + 7) / 8 + 5 };
            return [Shape(1, bits, exponentBits), padded];
        }
        RunShapes(ModulusBits.Where(bits => bits is 64 or 512 or 1024 or 2048 or 4097).SelectMany(Mixed));
    }

    [Fact]
    public void ModPowTakesExponentsOfAnyLength()
    {
        PowerShape shape = Assert.Single(SomeOrSkip(SmallShape, "ModPow"));
        int affordable = ExponentBits(shape.MaxModulusBits);
        bool isLimited = affordable < shape.MaxModulusBits;
        int[] lengths = [1, 2, 4, 5, 6, 8, 9, 32, 33, 16384];
        RunShapes(lengths
            .Where(bits => !isLimited || bits <= affordable)
            .Select(bits => shape with { ExponentBits = bits }));
    }

    [Fact]
    public void EveryRowOfABatchOfAnySizeComesBackOnceInItsPlace()
    {
        foreach ((Work work, RowJob job) in SmallJobs())
            Assert.All(BatchSizes, count => Run(work, job.Again(count)));
    }

    [Fact]
    public void ACancelledCallThrowsAndTheNextOneWorks() =>
        AssertRecovers<OperationCanceledException>(job => job.Again(job.Count), new(canceled: true));

    [Fact]
    public void AJobsOwnExceptionReachesTheCallerAndTheNextCallWorks()
    {
        static void Fail() => throw new InvalidDataException();
        AssertRecovers<InvalidDataException>(job => job.Again(job.Count, filling: Fail), default);
        AssertRecovers<InvalidDataException>(job => job.Again(job.Count, draining: Fail), default);
    }

    [Fact]
    public void ThreadsShareTheBackEnd()
    {
        (Work Work, RowJob Job)[] jobs = SmallJobs();
        Parallel.For(0, 2 * jobs.Length, new() { MaxDegreeOfParallelism = 6 }, i =>
        {
            (Work work, RowJob job) = jobs[i / 2];
            Run(work, job);
        });
    }

    public void Dispose()
    {
        _backend.Dispose();
        GC.SuppressFinalize(this);
        if (TestContext.Current.TestState?.Result == TestResult.Passed)
            Assert.True(_backend.Rows > 0, "This case ran nothing, so it must skip and say why.");
    }

    private protected virtual bool ServesPublic(KeyShape key) => true;

    private protected virtual bool ServesPrivate(KeyShape key) => true;

    private protected virtual bool Serves(PowerShape shape) => true;

    /// <summary>How many different rows to try under a modulus of this length. The first tell the most.</summary>
    private protected virtual int DistinctRows(int modulusBits) =>
        modulusBits switch { <= 2048 => 19, <= 4096 => 7, _ => 3 };

    /// <summary>The longest exponent for <c>ModPow</c>. BigInteger is slow with long ones under long moduli.</summary>
    private protected virtual int ExponentBits(int modulusBits) =>
        modulusBits switch { <= 1024 => modulusBits, <= 4096 => 70, _ => 13 };

    private static PowerShape Shape(int minBits, int maxBits, int exponentBits) =>
        new((maxBits + 7) / 8, minBits, maxBits, exponentBits);

    private static T[] SomeOrSkip<T>(IEnumerable<T> cases, string what)
    {
        T[] some = [.. cases];
        Assert.SkipWhen(some.Length == 0, $"This back end is given no {what}.");
        return some;
    }

    private RowJob PowerJob(PowerShape shape) => RowJob.Of(shape, HardNumbers
        .Powers(shape.MinModulusBits, shape.MaxModulusBits, shape.ExponentBits, new(shape.MaxModulusBits))
        .Take(DistinctRows(Math.Max(shape.MaxModulusBits, shape.ExponentBits))));

    /// <summary>For the tests that do not vary the size: a small job of each kind that is served.</summary>
    private (Work Work, RowJob Job)[] SmallJobs()
    {
        List<(Work, RowJob)> jobs = [];
        foreach (KeyShape key in Keys.Where(ServesPublic).OrderBy(key => key.Bits).Take(1))
            jobs.Add((new(RsaPublicKey.FromParameters(key.Parameters)), key.PublicJob(DistinctRows(key.Bits))));
        foreach (KeyShape key in Keys.Where(ServesPrivate).OrderBy(key => key.Bits).Take(1))
            jobs.Add((new(key.Create().Numbers), key.PrivateJob(DistinctRows(key.Bits))));
        foreach (PowerShape shape in SmallShape)
            jobs.Add((new(shape), PowerJob(shape)));
        return SomeOrSkip(jobs, "work of any kind");
    }

    private void AssertRecovers<TException>(Func<RowJob, RowJob> spoil, CancellationToken cancellation)
        where TException : Exception
    {
        foreach ((Work work, RowJob job) in SmallJobs())
        {
            Assert.ThrowsAny<TException>(() => Backend.Run(work, spoil(job), cancellation));
            Run(work, job);
        }
    }

    private void Run(Work work, RowJob job) => Backend.AssertComputes(work, job);

    private void RunPrivate(KeyShape shape, RowJob job)
    {
        using RsaPrivateKey key = shape.Create();
        Run(new(key.Numbers), job);
    }

    private void RunShapes(IEnumerable<PowerShape> shapes) =>
        Assert.All(SomeOrSkip(shapes.Where(Serves), "ModPow of these sizes"), each => Run(new(each), PowerJob(each)));

    private sealed class CountingBackend(RsaBackend inner) : RsaBackend
    {
        private long _rows;

        public long Rows => Interlocked.Read(ref _rows);

        public override string Description => inner.Description;

        public override int Threads => inner.Threads;

        public override void Run(Work work, IRowJob job, CancellationToken cancellation)
        {
            inner.Run(work, job, cancellation);
            Interlocked.Add(ref _rows, job.Count);
        }

        public override void Dispose() => inner.Dispose();
    }
}
