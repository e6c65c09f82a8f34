using System.Runtime.InteropServices;
using System.Runtime.Versioning;
using System.Text;
using Microsoft.Win32.SafeHandles;

namespace GpuRsa.Disk;

/// <summary>Linux. Unlike that of <c>stat</c>, the result of <c>statx</c> has one layout on every processor.</summary>
[SupportedOSPlatform("linux")]
internal sealed partial class LinuxFileSystem : UnixFileSystem
{
    // AT_FDCWD, AT_SYMLINK_NOFOLLOW, AT_EMPTY_PATH and STATX_BASIC_STATS.
    private const int WorkingFolder = -100, NoFollow = 0x100, EmptyPath = 0x1000, BasicFields = 0x7FF;

    /// <summary>The kernel's limit on an attribute's value, and on a file's list of their names.</summary>
    private const int MaxAttributeLength = 64 << 10;

    private const string Acl = "system.posix_acl_access";

    /// <summary>
    /// Flushing a volume also writes what other programs have pending, which only many files are worth.
    /// </summary>
    private const int FewestForVolumeFlush = 16;

    protected override int FolderFlags => 0x800 | 0x80000;

    protected override int NameTooLong => 36;

    protected override int NotSupported => 95;

    public override void Flush(IReadOnlyList<FileStream> files)
    {
        if (files.Count < FewestForVolumeFlush || !CanFlushAsVolume(files))
            base.Flush(files);
        else if (SyncVolume(files[0].SafeFileHandle) != 0)
            throw LastError();
    }

    protected override bool TryDescribe(string path, bool followLink, out Entry entry)
    {
        int result = GetStatus(WorkingFolder, path, followLink ? 0 : NoFollow, BasicFields, out Status status);
        entry = status.ToEntry();
        return result == 0;
    }

    protected override bool TryDescribe(SafeFileHandle file, out Entry entry)
    {
        int result = GetStatus(file, "", EmptyPath, BasicFields, out Status status);
        entry = status.ToEntry();
        return result == 0;
    }

    protected override void CopyAttributes(SafeFileHandle from, SafeFileHandle to)
    {
        string[] wanted = AttributeNames(from), present = AttributeNames(to);

        // A folder's default ACL gives each new file an ACL, which the old file may not have had.
        if (present.Contains(Acl) && !wanted.Contains(Acl) && RemoveAttribute(to, Terminated(Acl)) != 0)
            throw CannotKeep(Acl);

        // The ACL comes last, since it can take away the right to write the others.
        foreach (string name in wanted.OrderBy(name => name == Acl))
        {
            if (name is "security.ima" or "security.evm") // The kernel's own hashes of the old content.
                continue;

            // A security label that is right already need not be set, and often may not be.
            byte[] value = ReadAttribute(from, name);
            bool isRight = present.Contains(name) && ReadAttribute(to, name).AsSpan().SequenceEqual(value);
            if (!isRight && SetAttribute(to, Terminated(name), value, value.Length, flags: 0) != 0)
                throw CannotKeep(name);
        }
    }

    // syncfs reports a failed write from Linux 5.8 on, and only a local file system is sure to pass it to the device.
    private bool CanFlushAsVolume(IReadOnlyList<FileStream> files) =>
        Environment.OSVersion.Version >= new Version(5, 8)
        && files.DistinctBy(file => Describe(file.SafeFileHandle).Identity.Volume).Count() == 1
        && new DriveInfo(Path.GetDirectoryName(files[0].Name)!).DriveFormat is "ext3" or "ext4" or "xfs" or "btrfs";

    // A name is any bytes, and Latin-1 carries those through a string unchanged.
    private string[] AttributeNames(SafeFileHandle file)
    {
        Span<byte> list = stackalloc byte[MaxAttributeLength];
        int length = (int)ListAttributes(file, list, list.Length);
        if (length >= 0)
            return Encoding.Latin1.GetString(list[..length]).Split('\0', StringSplitOptions.RemoveEmptyEntries);
        return Marshal.GetLastPInvokeError() == NotSupported
            ? []
            : throw CannotKeep("extended attributes", Marshal.GetLastPInvokeErrorMessage());
    }

    private static byte[] ReadAttribute(SafeFileHandle file, string name)
    {
        Span<byte> value = stackalloc byte[MaxAttributeLength];
        int length = (int)GetAttribute(file, Terminated(name), value, value.Length);
        return length >= 0 ? value[..length].ToArray() : throw CannotKeep(name);
    }

    private static byte[] Terminated(string name) => Encoding.Latin1.GetBytes(name + '\0');

    private static IOException CannotKeep(string name) =>
        CannotKeep(name == Acl ? "ACL" : $"extended attribute '{name}'", Marshal.GetLastPInvokeErrorMessage());

    [LibraryImport("libc", EntryPoint = "statx", SetLastError = true, StringMarshalling = StringMarshalling.Utf8)]
    private static partial int GetStatus(int folder, string path, int flags, int fields, out Status status);

    [LibraryImport("libc", EntryPoint = "statx", SetLastError = true, StringMarshalling = StringMarshalling.Utf8)]
    private static partial int GetStatus(SafeFileHandle file, string path, int flags, int fields, out Status status);

    [LibraryImport("libc", EntryPoint = "syncfs", SetLastError = true)]
    private static partial int SyncVolume(SafeFileHandle file);

    [LibraryImport("libc", EntryPoint = "flistxattr", SetLastError = true)]
    private static partial nint ListAttributes(SafeFileHandle file, Span<byte> names, nint room);

    [LibraryImport("libc", EntryPoint = "fgetxattr", SetLastError = true)]
    private static partial nint GetAttribute(SafeFileHandle file, byte[] name, Span<byte> value, nint room);

    [LibraryImport("libc", EntryPoint = "fsetxattr", SetLastError = true)]
    private static partial int SetAttribute(SafeFileHandle file, byte[] name, byte[] value, nint length, int flags);

    [LibraryImport("libc", EntryPoint = "fremovexattr", SetLastError = true)]
    private static partial int RemoveAttribute(SafeFileHandle file, byte[] name);

    /// <summary>The fields that we use of <c>struct statx</c>, from linux/stat.h.</summary>
    [StructLayout(LayoutKind.Explicit, Size = 0x100)]
    private struct Status
    {
        [FieldOffset(0x10)] public uint Links;
        [FieldOffset(0x14)] public uint Owner;
        [FieldOffset(0x18)] public uint Group;
        [FieldOffset(0x1C)] public ushort Mode;
        [FieldOffset(0x20)] public ulong Inode;
        [FieldOffset(0x28)] public long Length;
        [FieldOffset(0x60)] public long ChangedSeconds;
        [FieldOffset(0x68)] public uint ChangedNanoseconds;
        [FieldOffset(0x70)] public long WrittenSeconds;
        [FieldOffset(0x78)] public uint WrittenNanoseconds;
        [FieldOffset(0x88)] public ulong DeviceMajorAndMinor;

        public readonly Entry ToEntry() => new(KindOf(Mode), new(DeviceMajorAndMinor, Inode), Length, Links)
        {
            Written = Nanoseconds(WrittenSeconds, WrittenNanoseconds),
            Changed = Nanoseconds(ChangedSeconds, ChangedNanoseconds),
            Owner = Owner,
            Group = Group,
            Mode = PermissionsOf(Mode),
        };
    }
}
