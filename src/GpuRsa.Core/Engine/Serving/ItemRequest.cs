using System.Security.Cryptography;
using GpuRsa.Backends;
using GpuRsa.Buffers;
using GpuRsa.Engine.Jobs;
using GpuRsa.Engine.Operations;

namespace GpuRsa.Engine.Serving;

/// <summary>
/// A request for one item, with a copy of its input. A message, which is secret, is kept outside the managed heap,
/// where no collection copies it.
/// </summary>
/// <remarks>
/// Near a million requests a second, it is the garbage collector that sets the rate. So one object is the request, its
/// call, the source of its input and the sink of its result.
/// </remarks>
internal abstract class ItemRequest<TResult>(WorkKey key, Operation operation)
    : Request<TResult>(key, count: 1), ICall, IItemSource, IItemSink
{
    public override ICall Call => this;

    public Operation Operation => operation;

    public IItemSource Inputs => this;

    public virtual IItemSource? Signed => null;

    public IItemSink Results => this;

    protected abstract ReadOnlySpan<byte> Input { get; }

    public bool TryRead(int index, out ReadOnlySpan<byte> item)
    {
        item = Input;
        return true;
    }

    public abstract void Write(int index, ReadOnlySpan<byte> slot, bool succeeded, int length);

    protected bool TryFail() => TrySetException(new CryptographicException(operation.Failure));
}

/// <summary>Its answer is a whole block that is no secret.</summary>
internal abstract class BlockRequest(WorkKey key, Operation operation) : ItemRequest<byte[]>(key, operation)
{
    private byte[]? _block;

    public override void Write(int index, ReadOnlySpan<byte> slot, bool succeeded, int length) =>
        _block = succeeded ? slot.ToArray() : null;

    protected override bool TryAnswer() => _block is null ? TryFail() : TrySetResult(_block);
}

/// <summary>Signs a hash, or a blinded message.</summary>
internal sealed class SignRequest(WorkKey key, Operation operation, byte[] input) : BlockRequest(key, operation)
{
    protected override ReadOnlySpan<byte> Input => input;
}

internal sealed class EncryptRequest : BlockRequest
{
    private readonly Scratch _message;

    public EncryptRequest(WorkKey key, Operation operation, ReadOnlySpan<byte> message) : base(key, operation)
    {
        _message = new(1, message.Length);
        message.CopyTo(_message.Bytes);
    }

    protected override ReadOnlySpan<byte> Input => _message.Bytes;

    protected override void ReleaseInputs() => _message.Dispose();
}

internal sealed class DecryptRequest(WorkKey key, Operation operation, byte[] ciphertext)
    : ItemRequest<byte[]>(key, operation)
{
    private Scratch _slot;
    private bool _succeeded;
    private int _length;

    protected override ReadOnlySpan<byte> Input => ciphertext;

    public override void Write(int index, ReadOnlySpan<byte> slot, bool succeeded, int length)
    {
        _slot = new(1, slot.Length);
        slot.CopyTo(_slot.Bytes);
        (_succeeded, _length) = (succeeded, length);
    }

    /// <summary>Only here do the status and the length steer anything, and the caller is about to learn both.</summary>
    protected override bool TryAnswer()
    {
        byte[]? message = _succeeded ? _slot.Bytes[^_length..].ToArray() : null;
        DiscardResults();
        bool isAnswered = message is null ? TryFail() : TrySetResult(message);
        if (!isAnswered)
            CryptographicOperations.ZeroMemory(message);
        return isAnswered;
    }

    protected override void DiscardResults()
    {
        _slot.Dispose();
        _slot = default;
    }
}

/// <summary>Its answer is whether a signature is valid for a hash.</summary>
internal sealed class VerifyRequest(WorkKey key, Operation operation, byte[] hash, byte[] signature)
    : ItemRequest<bool>(key, operation)
{
    private bool _isValid;

    public override IItemSource Signed { get; } = new ArrayItems([hash]);

    protected override ReadOnlySpan<byte> Input => signature;

    public override void Write(int index, ReadOnlySpan<byte> slot, bool succeeded, int length) => _isValid = succeeded;

    protected override bool TryAnswer() => TrySetResult(_isValid);
}
