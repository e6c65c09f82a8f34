using GpuRsa.Buffers;
using GpuRsa.Files.Streams;

namespace GpuRsa.Files.Schemes;

/// <summary>One file's key. It stays in its batch, so that there is no copy to wipe.</summary>
internal readonly struct FileKey(RsaBatch batch, int index)
{
    public ReadOnlySpan<byte> Bytes => batch[index];
}

/// <summary>The keys of a batch of files, drawn or unwrapped together. Disposing of it wipes them.</summary>
internal sealed class FileKeys : IItemSource, IDisposable
{
    private readonly List<RsaBatch> _batches = [];

    /// <summary>Where each file's key lies. The batch is null for a file that has none.</summary>
    private readonly (RsaBatch? Batch, int Index)[] _places;

    private FileKeys(int count) => _places = new (RsaBatch?, int)[count];

    public int Count => _places.Length;

    /// <exception cref="EncryptedFileException">The file's key did not unwrap. Every cause looks the same.</exception>
    public FileKey this[int file] => _places[file] is (RsaBatch batch, int index)
        ? new(batch, index)
        : throw EncryptedFileException.Damaged("its header names this key, but does not open with it");

    public static FileKeys Draw(Scheme scheme, int count)
    {
        FileKeys keys = new(count);
        using Scratch random = Scratch.Random(count, scheme.FileKeyLength);
        keys._batches.Add(RsaBatch.From(random.Bytes, scheme.FileKeyLength));
        for (int file = 0; file < count; file++)
            keys._places[file] = (keys._batches[0], file);
        return keys;
    }

    /// <summary>
    /// Runs one batch for each scheme, whatever the files' private keys. A file with a null entry gets no key.
    /// </summary>
    public static FileKeys Unwrap(RsaEngine engine, KeyMatch?[] files, CancellationToken cancellation)
    {
        FileKeys keys = new(files.Length);
        try
        {
            foreach (Scheme scheme in files.OfType<KeyMatch>().Select(file => file.Scheme).Distinct())
                keys.UnwrapAll(engine, scheme, files, cancellation);
            return keys;
        }
        catch
        {
            keys.Dispose();
            throw;
        }
    }

    public bool TryRead(int index, out ReadOnlySpan<byte> item)
    {
        (RsaBatch? batch, int place) = _places[index];
        item = batch is null ? [] : batch[place];
        return batch is not null;
    }

    public void Dispose() => _batches.ForEach(batch => batch.Dispose());

    private void UnwrapAll(RsaEngine engine, Scheme scheme, KeyMatch?[] files, CancellationToken cancellation)
    {
        KeyMatch[] members = Array.FindAll(files, file => file?.Scheme == scheme)!;
        using RsaBatch wrapped = RsaBatch.From(Array.ConvertAll(members, file => file.Block));
        RsaPrivateKey[] privateKeys = Array.ConvertAll(members, file => file.Key);
        RsaBatch opened = engine.Decrypt(privateKeys, wrapped, scheme.Wrapping, cancellation);
        _batches.Add(opened);
        for (int file = 0, item = 0; file < files.Length; file++)
        {
            if (files[file]?.Scheme != scheme)
                continue;
            if (opened.Succeeded(item) && opened[item].Length == scheme.FileKeyLength)
                _places[file] = (opened, item);
            item++;
        }
    }
}
