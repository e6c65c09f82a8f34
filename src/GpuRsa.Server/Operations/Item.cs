using GpuRsa.Server.Keys;
using GpuRsa.Server.Protocol;

namespace GpuRsa.Server.Operations;

/// <summary>One item of a batch, or the whole of a single request, from its text to its result.</summary>
internal sealed class Item
{
    /// <summary>The input, plaintext or ciphertext, in the body.</summary>
    public Extent Data;

    public Extent Signature;

    public Extent Reference;

    /// <summary>Among the handler's results.</summary>
    public Extent Result;

    /// <summary>The version that verifies or decrypts.</summary>
    public KeyVersion? Source { get; set; }

    /// <summary>The version that signs or encrypts.</summary>
    public KeyVersion? Target { get; set; }

    public bool IsValid { get; set; }

    /// <summary>Whether the answer is known without the engine.</summary>
    public bool IsSettled { get; set; }

    /// <summary>Why the item failed.</summary>
    public string? Error { get; set; }

    public bool NeedsEngine => Error is null && !IsSettled;
}
