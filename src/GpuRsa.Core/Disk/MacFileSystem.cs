using System.Runtime.InteropServices;
using System.Runtime.Versioning;
using Microsoft.Win32.SafeHandles;

namespace GpuRsa.Disk;

/// <summary>
/// macOS. On x64 the plain names of the <c>stat</c> calls still mean those with 32-bit inode numbers.
/// </summary>
[SupportedOSPlatform("macos")]
internal sealed partial class MacFileSystem : UnixFileSystem
{
    // AT_FDCWD, AT_SYMLINK_NOFOLLOW, F_FULLFSYNC, COPYFILE_ACL and COPYFILE_XATTR.
    private const int WorkingFolder = -2, NoFollow = 0x20, FullSync = 51, CopyAcl = 1, CopyExtendedAttributes = 4;

    protected override int FolderFlags => 0x4 | 0x1000000;

    protected override int NameTooLong => 63;

    protected override int NotSupported => 45;

    private static bool IsX64 => RuntimeInformation.ProcessArchitecture == Architecture.X64;

    protected override bool TryDescribe(string path, bool followLink, out Entry entry)
    {
        int flags = followLink ? 0 : NoFollow;
        int result = IsX64
            ? GetStatusOnX64(WorkingFolder, path, out Status status, flags)
            : GetStatus(WorkingFolder, path, out status, flags);
        entry = status.ToEntry();
        return result == 0;
    }

    protected override bool TryDescribe(SafeFileHandle file, out Entry entry)
    {
        int result = IsX64 ? GetStatusOnX64(file, out Status status) : GetStatus(file, out status);
        entry = status.ToEntry();
        return result == 0;
    }

    protected override void CopyAttributes(SafeFileHandle from, SafeFileHandle to)
    {
        if (CopyFile(from, to, state: 0, CopyAcl | CopyExtendedAttributes) != 0)
            throw CannotKeep("ACL and extended attributes", Marshal.GetLastPInvokeErrorMessage());
    }

    // Here fsync stops at the drive's cache. It is all that a network drive offers, though.
    protected override int FlushToDevice(SafeFileHandle file) =>
        Control(file, FullSync) == 0 ? 0 : base.FlushToDevice(file);

    [LibraryImport("libc", EntryPoint = "fstatat", SetLastError = true, StringMarshalling = StringMarshalling.Utf8)]
    private static partial int GetStatus(int folder, string path, out Status status, int flags);

    [LibraryImport(
        "libc", EntryPoint = "fstatat$INODE64", SetLastError = true, StringMarshalling = StringMarshalling.Utf8)]
    private static partial int GetStatusOnX64(int folder, string path, out Status status, int flags);

    [LibraryImport("libc", EntryPoint = "fstat", SetLastError = true)]
    private static partial int GetStatus(SafeFileHandle file, out Status status);

    [LibraryImport("libc", EntryPoint = "fstat$INODE64", SetLastError = true)]
    private static partial int GetStatusOnX64(SafeFileHandle file, out Status status);

    [LibraryImport("libc", EntryPoint = "fcntl", SetLastError = true)]
    private static partial int Control(SafeFileHandle file, int command);

    [LibraryImport("libc", EntryPoint = "fcopyfile", SetLastError = true)]
    private static partial int CopyFile(SafeFileHandle from, SafeFileHandle to, nint state, int flags);

    /// <summary>The fields that we use of <c>struct stat</c>, from sys/stat.h.</summary>
    [StructLayout(LayoutKind.Explicit, Size = 144)]
    private struct Status
    {
        [FieldOffset(0)] public uint Device;
        [FieldOffset(4)] public ushort Mode;
        [FieldOffset(6)] public ushort Links;
        [FieldOffset(8)] public ulong Inode;
        [FieldOffset(16)] public uint Owner;
        [FieldOffset(20)] public uint Group;
        [FieldOffset(48)] public long WrittenSeconds;
        [FieldOffset(56)] public long WrittenNanoseconds;
        [FieldOffset(64)] public long ChangedSeconds;
        [FieldOffset(72)] public long ChangedNanoseconds;
        [FieldOffset(96)] public long Length;

        public readonly Entry ToEntry() => new(KindOf(Mode), new(Device, Inode), Length, Links)
        {
            Written = Nanoseconds(WrittenSeconds, WrittenNanoseconds),
            Changed = Nanoseconds(ChangedSeconds, ChangedNanoseconds),
            Owner = Owner,
            Group = Group,
            Mode = PermissionsOf(Mode),
        };
    }
}
