using System.Runtime.InteropServices;

namespace GpuRsa.Cli.Terminal;

/// <summary>
/// Ctrl-C and its kin. Cancelling deletes every unfinished file, and then the signal ends the process as usual.
/// </summary>
internal sealed class Interruption : IDisposable
{
    private static readonly CancellationTokenSource Source = new();
    private static readonly Lock Gate = new();

    private readonly PosixSignalRegistration[] _registrations =
    [
        Register(PosixSignal.SIGINT),
        Register(PosixSignal.SIGTERM),
        Register(PosixSignal.SIGHUP),
        Register(PosixSignal.SIGQUIT),
    ];

    public static CancellationToken Token => Source.Token;

    public static IDisposable Watch() => new Interruption();

    public void Dispose()
    {
        foreach (PosixSignalRegistration registration in _registrations)
            registration.Dispose();
    }

    // The lock keeps a second signal from ending the process while the first is still deleting.
    private static PosixSignalRegistration Register(PosixSignal signal) => PosixSignalRegistration.Create(signal, _ =>
    {
        lock (Gate)
            Source.Cancel();
    });
}
