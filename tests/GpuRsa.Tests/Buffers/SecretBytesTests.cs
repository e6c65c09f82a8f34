using GpuRsa.Arithmetic;
using GpuRsa.Buffers;
using GpuRsa.Tests.Engine;

namespace GpuRsa.Tests.Buffers;

public sealed class SecretBytesTests
{
    [Fact]
    public void EveryLengthAndPositionAgreesWithThePlainSearch()
    {
        Random random = new(5);
        for (int length = 1; length <= 100; length++)
        {
            byte[] a = random.Bytes(length);
            Assert.True(SecretBytes.Equal(a, a).IsSetVarTime());
            Assert.Equal((uint)length, SecretBytes.IndexOfNonZero(new byte[length]));
            Assert.Equal((uint)length, SecretBytes.IndexOf(new byte[length], 1));
            Assert.False(length >= 32 && SecretBytes.Less(a, a).IsSetVarTime());
            for (int at = 0; at < length; at++)
            {
                byte[] b = [.. a[..at], (byte)(a[at] ^ random.Next(1, 256)), .. random.Bytes(length - at - 1)];
                Assert.False(SecretBytes.Equal(a, a.Flipped(at)).IsSetVarTime());
                Assert.Equal((uint)Array.IndexOf(a, a[at]), SecretBytes.IndexOf(a, a[at]));
                Assert.Equal((uint)at, SecretBytes.IndexOfNonZero([.. new byte[at], 0x80, .. b[(at + 1)..]]));
                if (length >= 32)
                    Assert.Equal(a[at] < b[at], SecretBytes.Less(a, b).IsSetVarTime());
            }
        }
    }

    [Fact]
    public void EveryLengthIsMaskedAndCopiedToItsLastByte()
    {
        Random random = new(6);
        for (int length = 0; length <= 100; length++)
        {
            byte[] source = [.. random.Bytes(length).Select(value => (byte)(value | 1))];
            byte[] original = random.Bytes(length);
            byte[] target = [.. original];
            SecretBytes.CopyIf(~Mask.Set, source, target);
            Assert.Equal(original, target);
            SecretBytes.Xor(source, target);
            Assert.Equal(original.Zip(source, (a, b) => (byte)(a ^ b)), target);
            SecretBytes.CopyIf(Mask.Set, source, target);
            Assert.Equal(source, target);
        }
    }
}
