using System.CommandLine;
using GpuRsa.Cli.Options;
using GpuRsa.Cli.Terminal;

namespace GpuRsa.Cli.Commands;

/// <summary>gpursa devices: what this machine can compute on.</summary>
internal static class DevicesCommand
{
    public static Command Create()
    {
        var command = new CliCommand(
            "devices", "List the CPU and the GPUs, and say why a GPU cannot be used.", "gpursa devices");
        command.SetAction(_ => Run());
        return command;
    }

    private static void Run()
    {
        using (RsaEngine cpu = RsaEngine.CreateMulticore())
            Messages.Print(cpu.Description);
        try
        {
            foreach (GpuDevice device in GpuEngine.ListDevices())
            {
                string state = device.UnusableReason is { } reason ? $"; unusable: {CliException.Clause(reason)}" : "";
                string abilities =
                    $"compute capability {device.ComputeCapability}, {ProgressBar.Size(device.MemoryBytes)}";
                Messages.Print($"GPU {device.Index}, {device.Name}, {abilities}{state}");
            }
        }
        catch (GpuException absent)
        {
            Messages.Print($"No GPU: {CliException.Clause(absent.Message)}");
        }
    }
}
