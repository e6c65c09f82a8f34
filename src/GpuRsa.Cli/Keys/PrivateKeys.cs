namespace GpuRsa.Cli.Keys;

/// <summary>Disposing of the list wipes its keys.</summary>
internal sealed class PrivateKeys : List<RsaPrivateKey>, IDisposable
{
    public int KeySize => this[0].PublicKey.KeySize;

    public void Dispose() => ForEach(key => key.Dispose());
}
