using System.Diagnostics;
using System.Security.Cryptography;
using GpuRsa.Arithmetic;
using GpuRsa.Backends;
using GpuRsa.Buffers;

namespace GpuRsa.Padding;

/// <summary>PKCS #1 v1.5 padding for encryption (RFC 8017, section 7.2).</summary>
/// <remarks>
/// A block is <c>0 | 2 | filler | 0 | message</c>, where the filler is at least eight random bytes, none of them zero.
/// <para>
/// A random block has that shape fairly often. Someone who can learn whether it has can multiply a ciphertext by chosen
/// numbers, ask about each product, and so narrow down the plaintext (Bleichenbacher's attack). Decoding therefore
/// never fails. It first writes a synthetic message to every slot (see <see cref="ImplicitRejection"/>), and then
/// copies the real one over it under a <see cref="Mask"/>. A good block and a bad one take the same instructions and
/// touch the same addresses.
/// </para>
/// </remarks>
internal sealed class Pkcs1Encryption : EncryptionPadding
{
    private const int HeaderLength = 2, MinFillerLength = 8;
    private const byte BlockType = 2, Separator = 0;

    private protected override int Overhead => HeaderLength + MinFillerLength + 1;

    internal override void Encode(Items messages, ReadOnlySpan<bool> succeeded, Rows blocks)
    {
        using (Scratch random = Scratch.Random(blocks.Count, blocks.Width))
            random.Rows.CopyTo(blocks);

        // One random byte in 256 is zero, and must be replaced. With twice that many spares, one draw is nearly always
        // enough for the whole batch.
        using Scratch spares = new(1, 16 + blocks.Count * blocks.Width / 128);
        int sparesLeft = 0;
        for (int i = 0; i < blocks.Count; i++)
        {
            ReadOnlySpan<byte> message = succeeded[i] ? messages[i] : [];
            Span<byte> block = blocks[i];
            int separatorAt = block.Length - message.Length - 1;
            block[0] = 0;
            block[1] = BlockType;
            ReplaceZeros(block[HeaderLength..separatorAt], spares.Bytes, ref sparesLeft);
            block[separatorAt] = Separator;
            message.CopyTo(block[(separatorAt + 1)..]);
        }
    }

    internal override void Decode(
        ReadOnlySpan<WorkKey> keys, Items ciphertexts, Rows blocks, Rows slots, Span<int> lengths, Span<bool> succeeded)
    {
        Debug.Assert(slots.Width == blocks.Width - Overhead);
        ImplicitRejection.Synthesize(keys, ciphertexts, slots, lengths);
        for (int i = 0; i < blocks.Count; i++)
        {
            ReadOnlySpan<byte> block = blocks[i], padded = block[HeaderLength..];
            uint fillerLength = SecretBytes.IndexOf(padded, Separator);
            Mask hasHeader = Mask.IsZero(block[0]) & Mask.Equal(block[1], BlockType);
            Mask hasSeparator = Mask.Less(fillerLength, (uint)padded.Length);
            Mask hasEnoughFiller = ~Mask.Less(fillerLength, MinFillerLength);
            Mask valid = hasHeader & hasSeparator & hasEnoughFiller;

            uint messageLength = (uint)padded.Length - fillerLength - 1;
            SecretBytes.CopyIf(valid, block[Overhead..], slots[i]);
            lengths[i] = (int)valid.Select(messageLength, (uint)lengths[i]);
        }
    }

    /// <summary>May leak: where a zero was drawn, which says nothing of the byte that replaces it.</summary>
    private static void ReplaceZeros(Span<byte> filler, Span<byte> spares, ref int sparesLeft)
    {
        while (filler.IndexOf((byte)0) is >= 0 and int zeroAt)
        {
            if (sparesLeft == 0)
            {
                RandomNumberGenerator.Fill(spares);
                sparesLeft = spares.Length;
            }
            filler[zeroAt] = spares[--sparesLeft];
            filler = filler[zeroAt..]; // The spare may be zero too, so the search resumes at it.
        }
    }
}
