using GpuRsa.Files.Disk;

namespace GpuRsa.Files.Trees;

/// <summary>Walks a folder, makes the same folders under another, and lists what to do with each file. It follows no link inside either.</summary>
/// <param name="rename">An output's name from its input's.</param>
/// <param name="overwrite">Whether an output that exists is replaced, or else skipped.</param>
/// <param name="ownerOnly">Whether new folders keep other users out.</param>
/// <param name="cancellation">Stops the walk.</param>
internal sealed class Mirror(Func<string, string> rename, bool overwrite, bool ownerOnly, CancellationToken cancellation)
{
    private readonly List<FileTask> _tasks = [];
    private string? _protectedRoot;

    /// <exception cref="ArgumentException">The output folder is the input folder, or inside it.</exception>
    public List<FileTask> Plan(string inputFolder, string outputFolder)
    {
        ArgumentException.ThrowIfNullOrEmpty(inputFolder);
        ArgumentException.ThrowIfNullOrEmpty(outputFolder);
        (_protectedRoot, string target) = (Entries.RealPath(inputFolder), Entries.RealPath(outputFolder));
        if (Entries.IsWithin(target, _protectedRoot))
            throw new ArgumentException("The output folder is the same as the input folder, or inside it.", nameof(outputFolder));
        return Walk(inputFolder, target);
    }

    /// <summary>Each file is its own output.</summary>
    public List<FileTask> PlanInPlace(string path)
    {
        ArgumentException.ThrowIfNullOrEmpty(path);
        string target = Entries.RealPath(path);
        switch (Entries.KindOf(target, out long length))
        {
            case EntryKind.Folder:
                return Walk(path, target);
            case EntryKind.File:
                PendingFile.RemoveAbandoned(Path.GetDirectoryName(target)!);
                return [new(path, target, length)];
            case EntryKind.Missing:
                throw new FileNotFoundException($"There is no file or folder '{path}'.", path);
            default:
                throw new IOException($"'{path}' is neither a file nor a folder.");
        }
    }

    // Trouble with the two folders themselves is the whole call's.
    private List<FileTask> Walk(string source, string target)
    {
        Stack<FileTask> folders = [];
        Visit(source, target, folders);
        while (folders.TryPop(out FileTask? folder))
        {
            try
            {
                Visit(folder.Source, folder.Target, folders);
            }
            catch (Exception error) when (FileTask.IsOwnFailure(error))
            {
                folder.Fail(error);
                _tasks.Add(folder);
            }
        }
        return _tasks;
    }

    private void Visit(string source, string target, Stack<FileTask> folders)
    {
        cancellation.ThrowIfCancellationRequested();
        string[] paths = Directory.GetFileSystemEntries(source);
        Array.Sort(paths, StringComparer.Ordinal);
        bool isNew = MakeFolder(target);
        HashSet<string> taken = new(Entries.NameComparer);
        foreach (string path in paths)
        {
            string name = Path.GetFileName(path);
            EntryKind kind = Entries.KindOf(path, out long length);
            FileTask task = new(path, Path.Join(target, kind == EntryKind.File ? rename(name) : name), length);
            if (kind is EntryKind.Link or EntryKind.Special || PendingFile.IsTemporaryName(name))
                task.End(FileStatus.Ignored);
            else if (kind == EntryKind.Missing)
                task.Fail(new IOException("It is gone, its folder may not be searched, or its name is not valid Unicode."));
            else if (!taken.Add(task.Target))
                task.Fail(new IOException("Its output would have the same name as another's."));
            else if (kind == EntryKind.File && !isNew && _protectedRoot is not null)
                CheckTarget(task);

            if (kind == EntryKind.Folder && task.Result is null)
                folders.Push(task);
            else if (kind != EntryKind.Missing || !PendingFile.IsTemporaryName(name)) // Else it was abandoned, and has just been removed.
                _tasks.Add(task);
        }
    }

    private bool MakeFolder(string target)
    {
        if (_protectedRoot is not null && Entries.IsWithin(target, _protectedRoot))
            throw new IOException("Its output would be inside the input folder.");
        switch (Entries.KindOf(target))
        {
            case EntryKind.Folder:
                PendingFile.RemoveAbandoned(target);
                return false;
            case EntryKind.Missing when ownerOnly && !OperatingSystem.IsWindows():
                Directory.CreateDirectory(target, UnixFileMode.UserRead | UnixFileMode.UserWrite | UnixFileMode.UserExecute);
                return true;
            case EntryKind.Missing:
                Directory.CreateDirectory(target);
                return true;
            default:
                throw new IOException($"A file or a link stands where the folder '{target}' should be.");
        }
    }

    private void CheckTarget(FileTask task)
    {
        EntryKind kind = Entries.KindOf(task.Target);
        if (kind == EntryKind.File && !overwrite)
            task.End(FileStatus.Skipped);
        else if (kind is not (EntryKind.File or EntryKind.Missing))
            task.Fail(new IOException($"A folder, a link or a device stands where the file '{task.Target}' should be."));
    }
}
