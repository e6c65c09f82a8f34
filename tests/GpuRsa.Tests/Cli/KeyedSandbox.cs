using GpuRsa.Tests.Keys;

namespace GpuRsa.Tests.Cli;

/// <summary>Tests of the commands on files, in a folder that holds key.pem, key.pub, new.pem and new.pub.</summary>
public abstract class KeyedSandbox : IDisposable
{
    protected KeyedSandbox()
    {
        foreach ((string name, RsaPrivateKey key) in ((string, RsaPrivateKey)[])[("key", Key), ("new", NewKey)])
        {
            Box.Write($"{name}.pem", key.Export());
            Box.Write($"{name}.pub", key.PublicKey.Export(PublicKeyFormat.OpenSsh));
        }
    }

    internal static RsaPrivateKey Key { get; } = TestKeys.Create(2048);

    internal static RsaPrivateKey NewKey { get; } = TestKeys.Create(3072);

    internal Sandbox Box { get; } = new();

    /// <summary>Every file but the keys.</summary>
    internal IEnumerable<string> Files => Box.Files().Except(["key.pem", "key.pub", "new.pem", "new.pub"]);

    public void Dispose()
    {
        Box.Dispose();
        GC.SuppressFinalize(this);
    }

    /// <summary>Runs a line of shell, in which $0 is gpursa.</summary>
    internal Outcome Shell(string line)
    {
        Assert.SkipUnless(OperatingSystem.IsLinux(), "It needs Linux's shell and devices.");
        return Box.RunPeer("sh", "-c", line, Sandbox.Executable);
    }
}
