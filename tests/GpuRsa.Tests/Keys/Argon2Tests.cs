using GpuRsa.Keys.Passwords;
using Org.BouncyCastle.Crypto.Generators;
using Org.BouncyCastle.Crypto.Parameters;

namespace GpuRsa.Tests.Keys;

public sealed class Argon2Tests
{
    /// <summary>
    /// The passwords put the first hash's input on each side of a block's end, and 1,100 kB needs several blocks of
    /// choices.
    /// </summary>
    [Theory]
    [InlineData(8, 1, 1, 0, 80), InlineData(37, 3, 4, 71, 32), InlineData(100, 2, 3, 72, 64)]
    [InlineData(1100, 2, 1, 73, 65), InlineData(1100, 1, 2, 300, 200)]
    public void AgreesWithBouncyCastle(int kibibytes, int passes, int lanes, int passwordLength, int length)
    {
        byte[] password = new byte[passwordLength], salt = new byte[16], expected = new byte[length];
        new Random(length).NextBytes(password);
        new Random(passwordLength).NextBytes(salt);
        foreach (Argon2Kind kind in Enum.GetValues<Argon2Kind>())
        {
            Argon2BytesGenerator peer = new();
            peer.Init(new Argon2Parameters.Builder((int)kind)
                .WithMemoryAsKB(kibibytes).WithIterations(passes).WithParallelism(lanes).WithSalt(salt).Build());
            peer.GenerateBytes(password, expected);
            Assert.Equal(expected, new Argon2(kind, kibibytes, passes, lanes).Derive(password, salt, length));
        }
    }
}
