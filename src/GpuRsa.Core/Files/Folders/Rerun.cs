using GpuRsa.Disk;
using GpuRsa.Files.Trees;

namespace GpuRsa.Files.Folders;

/// <summary>
/// Decides what becomes of outputs that exist. It needs no key, so it judges them by their times and lengths.
/// </summary>
/// <remarks>
/// An input and its output hold the same plaintext. Each of the two gives a range for that plaintext's length: a plain
/// file exactly, and an encrypted one by its format. An output is fresh if it is no older than its input, and the two
/// ranges meet.
/// </remarks>
internal sealed class Rerun(
    ExistingOutputs existing, bool inputsAreEncrypted, bool outputsAreEncrypted, CancellationToken cancellation)
{
    private readonly ExistingOutputs _existing = Enum.IsDefined(existing)
        ? existing
        : throw new ArgumentOutOfRangeException(nameof(existing));

    private enum State { Fresh, Older, Empty, WrongLength, Edited }

    /// <summary>Ends each file whose output is to stay.</summary>
    public void SkipKept(Worklist work, List<FileTask> tasks)
    {
        if (_existing == ExistingOutputs.Replace)
            return;
        List<FileTask> found = tasks.FindAll(task => task.Output.Kind == EntryKind.File);
        work.ForEach(found, index =>
        {
            FileTask task = found[index];
            State state = StateOf(task);
            if (_existing == ExistingOutputs.Keep || state is State.Fresh or State.Edited)
                task.End(FileStatus.Skipped, Reason(state, task.Target.Shown));
        });
    }

    public PendingFile StartOutput(FileTask task, bool ownerOnly)
    {
        bool overwrite = _existing == ExistingOutputs.Replace || task.Output.Kind == EntryKind.File;
        return new(task.Target.Path, overwrite, ownerOnly, cancellation);
    }

    private static string? Reason(State state, string output) => state switch
    {
        State.Older => $"Its output '{output}' is older than it is.",
        State.Empty => $"Its output '{output}' is empty.",
        State.WrongLength => $"Its output '{output}' has an impossible length.",
        State.Edited => $"Its output '{output}' has an impossible length, and may have been edited.",
        _ => null,
    };

    private State StateOf(FileTask task)
    {
        if (task.Output.Written < task.Input.Written)
            return State.Older;
        bool isEmpty = task.Output.Length == 0;
        try
        {
            // An input that is damaged says nothing against its output, which may be the only good copy.
            if (PlaintextLength(task.Source, task.Input, inputsAreEncrypted) is not { } given)
                return State.Fresh;
            (long Min, long Max)? held = PlaintextLength(task.Target, task.Output, outputsAreEncrypted);
            bool rangesMeet = held?.Min <= given.Max && given.Min <= held?.Max;
            if (rangesMeet)
                return State.Fresh;

            // No interruption leaves a plaintext too long, so one that is also newer holds somebody's work.
            if (!outputsAreEncrypted && task.Output.Length > given.Max)
                return State.Edited;
            return isEmpty ? State.Empty : State.WrongLength;
        }
        catch (UnauthorizedAccessException)
        {
            return isEmpty ? State.Empty : State.Fresh; // Whoever adds to a drop box need not be able to read it.
        }
    }

    /// <summary>Null for a file that should be encrypted, and cannot be a whole one.</summary>
    private (long Min, long Max)? PlaintextLength(Location location, Entry entry, bool isEncrypted)
    {
        if (!isEncrypted)
            return (entry.Length, entry.Length);
        try
        {
            using FileStream file = location.OpenRead();
            return EncryptedFile.Open(file).MeasurePlaintext(cancellation);
        }
        catch (EncryptedFileException)
        {
            return null;
        }
    }
}
