using System.Security.Cryptography;
using GpuRsa.Cli.Terminal;

namespace GpuRsa.Cli.Speed;

/// <summary>Seconds to encrypt something, and to decrypt it again.</summary>
internal readonly record struct TripTimes(double Encrypt, double Decrypt)
{
    public double Total => Encrypt + Decrypt;
}

/// <summary>Times a file's way through the blocks scheme and back, and checks that it comes back the same.</summary>
internal sealed class RoundTrip(RsaEngine engine, RsaPrivateKey key) : IDisposable
{
    private readonly FileStream _encrypted = CreateScratchFile(), _decrypted = CreateScratchFile();

    public TripTimes Time(Stream source)
    {
        double encrypt = TimeLeg(source, _encrypted, Encrypt);
        double decrypt = TimeLeg(_encrypted, _decrypted, Decrypt);
        if (!Hash(source).SequenceEqual(Hash(_decrypted)))
        {
            throw new CliException(
                $"the round trip on {engine.Description} gave back a different file",
                "unless the file changed meanwhile, please report this as a bug");
        }
        return new(encrypt, decrypt);
    }

    public void Dispose()
    {
        _encrypted.Dispose();
        _decrypted.Dispose();
    }

    private static double TimeLeg(Stream input, Stream output, Action<Stream, Stream, ProgressBar?> leg)
    {
        input.Position = output.Position = 0;
        using ProgressBar? bar = ProgressBar.Start();
        double seconds = Stopclock.Time(() => leg(input, output, bar));
        output.SetLength(output.Position);
        return seconds;
    }

    private static byte[] Hash(Stream whole)
    {
        whole.Position = 0;
        return SHA256.HashData(whole);
    }

    // It holds the user's plaintext, so it is the owner's alone, and has no name that could outlive the process.
    private static FileStream CreateScratchFile()
    {
        string path = Path.GetTempFileName();
        FileStream file = new(path, FileMode.Open, FileAccess.ReadWrite, FileShare.Delete, bufferSize: 0);
        File.Delete(path);
        return file;
    }

    private void Encrypt(Stream input, Stream output, ProgressBar? bar) =>
        EncryptedFile.Encrypt(engine, [key.PublicKey], input, output, new(FileScheme.Blocks), bar, Interruption.Token);

    private void Decrypt(Stream input, Stream output, ProgressBar? bar) =>
        EncryptedFile.Open(input).Decrypt(engine, [key], output, bar, Interruption.Token);
}
