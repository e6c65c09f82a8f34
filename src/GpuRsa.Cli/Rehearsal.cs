namespace GpuRsa.Cli;

/// <summary>
/// For a small file, nearly all the time goes to compiling the program. So while the first thread reads the command
/// line and the keys, a second core takes one byte through the same code, under a made-up public key.
/// </summary>
internal sealed class Rehearsal : IDisposable
{
    private readonly Thread _thread = new(Run) { IsBackground = true };

    private Rehearsal() => _thread.Start();

    public static Rehearsal? StartFor(string? command) =>
        command is "encrypt" or "decrypt" or "rewrap" && Environment.ProcessorCount > 1 ? new() : null;

    public void Dispose() => _thread.Join();

    private static void Run()
    {
        try
        {
            byte[] modulus = new byte[256];
            (modulus[0], modulus[^1]) = (0x80, 1);
            RsaPublicKey key = RsaPublicKey.FromParameters(new() { Modulus = modulus, Exponent = [3] });
            using RsaEngine engine = RsaEngine.CreateSequential();

            // The arithmetic goes first, since it takes longest to compile.
            engine.ApplyPublic(key, new byte[modulus.Length], modulus, new bool[1]);
            using MemoryStream input = new([0]), output = new();
            EncryptedFile.Encrypt(engine, [key], input, output);
        }
        catch (Exception)
        {
            // The command meets the same trouble, and reports it.
        }
    }
}
