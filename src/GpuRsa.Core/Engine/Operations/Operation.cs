namespace GpuRsa.Engine.Operations;

/// <summary>
/// What a caller asks for, whatever the key: how an item becomes a block before the arithmetic, and how the block
/// becomes a result after it. By itself it is raw RSA, which checks a block's range on the way in and copies it on the
/// way out.
/// </summary>
internal record Operation
{
    public static Operation Raw { get; } = new();

    /// <summary>Whether a weak key is refused. It may still decrypt and verify what was made with it.</summary>
    public virtual bool NeedsStrongKey => false;

    /// <summary>What the caller of a single request is told when its item fails.</summary>
    public virtual string Failure => "The block is not below the modulus, or its result failed the check.";

    /// <summary>The length of the longest result.</summary>
    public virtual int SlotWidth(RsaPublicKey key) => key.BlockSize;

    /// <summary>Room for the results of so many items, under keys of this one's size.</summary>
    public virtual RsaBatch NewResults(RsaPublicKey key, int count) => new(count, SlotWidth(key));

    /// <summary>Why no key of this one's size can serve, or null if they can.</summary>
    public virtual string? ProblemWith(RsaPublicKey key) => null;

    /// <summary>Why an input of this length must fail, or null if it need not.</summary>
    public virtual string? ProblemWith(RsaPublicKey key, int inputLength) => inputLength == key.BlockSize
        ? null
        : $"The block has {inputLength} bytes, and this key's blocks have {key.BlockSize}.";

    /// <summary>
    /// Sets each status, and writes a number below the modulus to the block of each item that succeeds.
    /// </summary>
    public virtual void Prepare(RowGroup rows)
    {
        for (int i = 0; i < rows.Count; i++)
            rows.Succeeded[i] = rows.Inputs.TryReadBlock(i, rows.Keys[i].Public.ModulusBytes, rows.Blocks[i]);
    }

    /// <summary>Writes the results. The block of an item that has already failed holds zeros.</summary>
    public virtual void Finish(RowGroup rows) => rows.Answer(rows.Blocks);
}
