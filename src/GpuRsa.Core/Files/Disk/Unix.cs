using System.Runtime.InteropServices;
using System.Runtime.Versioning;
using Microsoft.Win32.SafeHandles;

namespace GpuRsa.Files.Disk;

/// <summary>What the framework does not offer. Its own native layer has most of it, in one layout on every Unix.</summary>
[UnsupportedOSPlatform("windows")]
internal static partial class Unix
{
    private const string Native = "libSystem.Native";

    /// <summary>The owner is copied where the user may give files away, and else the group alone where that is allowed.</summary>
    public static void CopyAccess(string from, SafeFileHandle to)
    {
        if (LStat(from, out Status status) != 0)
            return;
        int descriptor = (int)to.DangerousGetHandle();
        if (FChown(descriptor, status.Owner, status.Group) != 0)
            _ = FChown(descriptor, uint.MaxValue, status.Group);
        File.SetUnixFileMode(to, (UnixFileMode)(status.Mode & 0x1FF));
    }

    /// <summary>Makes the renames in a folder last through a power cut, where the file system can.</summary>
    public static void FlushFolder(string path)
    {
        nint descriptor = Open(path, flags: 0, mode: 0);
        if (descriptor == -1)
            return;
        using SafeFileHandle folder = new(descriptor, ownsHandle: true);
        RandomAccess.FlushToDisk(folder);
    }

    [LibraryImport(Native, EntryPoint = "SystemNative_LStat", StringMarshalling = StringMarshalling.Utf8)]
    public static partial int LStat(string path, out Status status);

    [LibraryImport(Native, EntryPoint = "SystemNative_Open", StringMarshalling = StringMarshalling.Utf8)]
    private static partial nint Open(string path, int flags, int mode);

    [LibraryImport("libc", EntryPoint = "fchown")]
    private static partial int FChown(int descriptor, uint owner, uint group);

    /// <summary>The first fields of a structure of about 120 bytes, with room for it to grow.</summary>
    [StructLayout(LayoutKind.Sequential, Size = 512)]
    public struct Status
    {
        public int Flags, Mode;
        public uint Owner, Group;
        public long Length;
    }
}
