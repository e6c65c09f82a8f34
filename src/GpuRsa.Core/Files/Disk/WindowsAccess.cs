using System.Runtime.Versioning;
using System.Security.AccessControl;
using System.Security.Principal;

namespace GpuRsa.Files.Disk;

/// <summary>Windows's counterpart of mode 600.</summary>
[SupportedOSPlatform("windows")]
internal static class WindowsAccess
{
    public static FileStream CreateForOwner(string path)
    {
        using var user = WindowsIdentity.GetCurrent();
        var security = new FileSecurity();
        security.SetAccessRuleProtection(isProtected: true, preserveInheritance: false);
        security.AddAccessRule(new(user.User!, FileSystemRights.FullControl, AccessControlType.Allow));
        return new FileInfo(path).Create(FileMode.CreateNew, FileSystemRights.Write, FileShare.Delete, bufferSize: 1, FileOptions.None, security);
    }
}
