using GpuRsa.Disk;

namespace GpuRsa.Files.Trees;

/// <summary>
/// Walks a folder, makes the same folders under another, and lists each file with its output. It follows no link inside
/// either.
/// </summary>
internal sealed class Mirror
{
    private readonly List<FileTask> _tasks = [];
    private readonly Stack<FileTask> _folders = [];
    private readonly Func<string, string> _rename;
    private readonly bool _ownerOnly;
    private readonly CancellationToken _cancellation;

    // The input folder, in which nothing may be written. It is null for work in place.
    private readonly string? _protectedRoot;

    private Mirror(
        string? protectedRoot, Func<string, string> rename, bool ownerOnly, CancellationToken cancellation) =>
        (_protectedRoot, _rename, _ownerOnly, _cancellation) = (protectedRoot, rename, ownerOnly, cancellation);

    /// <param name="inputFolder">What is walked.</param>
    /// <param name="outputFolder">Made if it is missing.</param>
    /// <param name="rename">An output's name from its input's.</param>
    /// <param name="ownerOnly">Whether new folders keep other users out.</param>
    /// <param name="cancellation">Stops the walk.</param>
    /// <exception cref="ArgumentException">The output folder is the input folder, or inside it.</exception>
    public static List<FileTask> Plan(
        string inputFolder, string outputFolder, Func<string, string> rename, bool ownerOnly,
        CancellationToken cancellation)
    {
        ArgumentException.ThrowIfNullOrEmpty(inputFolder);
        ArgumentException.ThrowIfNullOrEmpty(outputFolder);
        Location source = new(inputFolder, SystemPath.Real(inputFolder));
        Location target = new(outputFolder, SystemPath.Real(outputFolder));
        for (string? folder = target.Path; folder is not null; folder = Path.GetDirectoryName(folder))
        {
            if (SystemPath.AreSame(folder, source.Path))
                throw new ArgumentException(
                    "The output folder is the same as the input folder, or inside it.", nameof(outputFolder));
        }
        return new Mirror(source.Path, rename, ownerOnly, cancellation).Walk(source, target);
    }

    /// <summary>Each file is its own output.</summary>
    public static List<FileTask> PlanInPlace(string path, CancellationToken cancellation)
    {
        ArgumentException.ThrowIfNullOrEmpty(path);
        Location root = new(path, SystemPath.Real(path));
        Entry entry = FileSystem.Current.Describe(path, followLink: true);
        switch (entry.Kind)
        {
            case EntryKind.Folder:
                return new Mirror(protectedRoot: null, name => name, ownerOnly: false, cancellation).Walk(root, root);
            case EntryKind.File:
                TemporaryFiles.RemoveAbandoned(Path.GetDirectoryName(root.Path)!);
                return [new(root) { Target = root, Input = entry }];
            case EntryKind.Missing:
                throw new FileNotFoundException($"There is no file or folder '{path}'.", path);
            default:
                throw new IOException($"'{path}' is neither a file nor a folder.");
        }
    }

    // Trouble with the two folders themselves is the whole call's.
    private List<FileTask> Walk(Location source, Location target)
    {
        Visit(source, target);
        while (_folders.TryPop(out FileTask? folder))
        {
            folder.Try(() => Visit(folder.Source, folder.Target));
            if (folder.Result is not null)
                _tasks.Add(folder);
        }
        return _tasks;
    }

    private void Visit(Location source, Location target)
    {
        _cancellation.ThrowIfCancellationRequested();
        if (_protectedRoot is null)
            TemporaryFiles.RemoveAbandoned(source.Path);
        string[] names = [.. Directory.EnumerateFileSystemEntries(source.Path).Select(path => Path.GetFileName(path))];
        Array.Sort(names, StringComparer.Ordinal);

        // A folder that was only just made is empty, which spares a look for each file's output.
        bool mayHoldOutputs = _protectedRoot is not null && !TryMakeFolder(source, target, _protectedRoot);

        HashSet<string> taken = new(SystemPath.NameComparer);
        foreach (string name in names)
        {
            FileTask task = new(source.Child(name));
            task.Try(() => Examine(task, name, target, taken, mayHoldOutputs));
            if (task is { Input.Kind: EntryKind.Folder, Result: null })
                _folders.Push(task);
            else
                _tasks.Add(task);
        }
    }

    private void Examine(FileTask task, string name, Location targetFolder, HashSet<string> taken, bool mayHoldOutputs)
    {
        task.Input = FileSystem.Current.Describe(task.Source.Path);
        EntryKind kind = task.Input.Kind;
        if (kind is EntryKind.Link or EntryKind.Special || TemporaryFiles.IsName(name))
        {
            task.End(FileStatus.Ignored, "It is a link, a device, a pipe or an unfinished output.");
            return;
        }
        if (kind == EntryKind.Missing)
            throw new IOException("It is gone, or its name is not valid Unicode.");

        task.Target = targetFolder.Child(kind == EntryKind.File ? _rename(name) : name);
        if (!taken.Add(task.Target.Path))
            throw new IOException("Its output would have the same name as another's.");
        if (kind == EntryKind.File && mayHoldOutputs)
            task.Output = FileSystem.Current.Describe(task.Target.Path);
        if (task.Output.Kind is not (EntryKind.File or EntryKind.Missing))
            throw new IOException(
                $"A folder, a link or a device stands where the file '{task.Target.Shown}' should be.");
    }

    /// <summary>False if the folder was there already.</summary>
    private bool TryMakeFolder(Location source, Location target, string protectedRoot)
    {
        switch (FileSystem.Current.Describe(target.Path).Kind)
        {
            // The output folder may hold the input folder, or a second mount of a part of it.
            case EntryKind.Folder when SystemPath.AreSame(target.Path, protectedRoot)
                || SystemPath.AreSame(target.Path, source.Path):
                throw new IOException("Its output would be inside the input folder.");
            case EntryKind.Folder:
                TemporaryFiles.RemoveAbandoned(target.Path);
                return false;
            case EntryKind.Missing when _ownerOnly && !OperatingSystem.IsWindows():
                Directory.CreateDirectory(
                    target.Path, UnixFileMode.UserRead | UnixFileMode.UserWrite | UnixFileMode.UserExecute);
                return true;
            case EntryKind.Missing:
                Directory.CreateDirectory(target.Path);
                return true;
            default:
                throw new IOException($"A file or a link stands where the folder '{target.Shown}' should be.");
        }
    }
}
