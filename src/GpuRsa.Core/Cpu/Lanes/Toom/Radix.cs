using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics;
using static System.Runtime.CompilerServices.MethodImplOptions;

namespace GpuRsa.Cpu.Lanes.Toom;

/// <summary>
/// The widths of a limb's three small digits: two of <paramref name="LowBits"/>, and one on top. Small digits are
/// balanced, so one of w bits is at most 2^(w − 1) in size.
/// </summary>
internal readonly record struct Radix(int LowBits, int TopBits)
{
    /// <summary>Whole tiles of this fit the primes of RSA-1024 to RSA-4096 closely.</summary>
    public static Radix Wide => new(22, 21);

    /// <summary>This holds the products of the longest modulus.</summary>
    public static Radix Narrow => new(20, 20);

    public int LimbBits => 2 * LowBits + TopBits;

    /// <summary>The width of the <see cref="Digits"/> in which numbers come and go. Five make four limbs.</summary>
    public int DigitBits => 4 * LimbBits / 5;

    /// <summary>Whether a column of so many products stays exact, as a double does up to 2^53.</summary>
    public bool Holds(int products)
    {
        double mostLow = 1 << (LowBits - 1);
        double mostTop = (1 << (TopBits - 1)) + 2 * products; // Carries derives the excess.
        double mostAtTwo = mostLow + 2 * mostLow + 4 * mostTop;
        double mostAtMinusOne = 2 * mostLow + mostTop;

        // The largest number that is ever formed is a column's value at −1 less its value at 2.
        return products * (mostAtTwo * mostAtTwo + mostAtMinusOne * mostAtMinusOne) <= 1L << 53;
    }

    /// <summary>Cuts numbers from −R to R − 1 into small digits. The highest takes whatever is left.</summary>
    [MethodImpl(AggressiveOptimization)]
    public unsafe void Split(Digits digits, Vector512<long>* small)
    {
        Debug.Assert(digits.Bits == DigitBits && digits.Count % 5 == 0);
        Vector512<long>* next = digits.Start;
        Vector512<long> unread = default, carry = default;
        int unreadBits = 0;
        int highest = 3 * (digits.Count * digits.Bits / LimbBits) - 1;
        for (int i = 0; i < highest; i++)
        {
            // Take the next bits of the number, some of which may lie in the next digit.
            int width = Width(i);
            Vector512<long> bits = unread;
            if (unreadBits >= width)
            {
                unread >>>= width;
            }
            else
            {
                bits |= *next << unreadBits;
                unread = *next++ >>> (width - unreadBits);
                unreadBits += digits.Bits;
            }
            unreadBits -= width;

            // From half of 2^width up, a small digit becomes negative, and the next makes up for it.
            Vector512<long> half = Vector512.Create(1L << (width - 1));
            Vector512<long> mask = Vector512.Create((1L << width) - 1);
            Vector512<long> raised = (bits & mask) + half + carry;
            small[i] = (raised & mask) - half;
            carry = raised >>> width;
        }

        // Only one bit above the digits is taken for the sign, so even a lane that holds nonsense gives a small digit.
        Vector512<long> signAtTop = next[-1] << (63 - digits.Bits);
        small[highest] = (signAtTop >> (63 - TopBits)) + carry;
    }

    /// <summary>Undoes <see cref="Split"/>, for small digits that need be only nearly balanced.</summary>
    [MethodImpl(AggressiveOptimization)]
    public unsafe void Join(Vector512<long>* small, Digits digits)
    {
        Debug.Assert(digits.Bits == DigitBits && digits.Count % 5 == 0);
        Vector512<long> mask = Vector512.Create((1L << digits.Bits) - 1);
        Vector512<long>* next = digits.Start;
        Vector512<long> sum = default;
        int count = 3 * (digits.Count * digits.Bits / LimbBits);
        for (int i = 0, offset = 0; i < count; offset += Width(i++))
        {
            if (offset + Width(i) <= digits.Bits)
            {
                sum += small[i] << offset;
                continue;
            }

            // This small digit overhangs. Its low bits finish one digit, and the rest begin the next.
            *next++ = sum + ((small[i] << offset) & mask);
            sum = small[i] >> (digits.Bits - offset);
            offset -= digits.Bits;
        }
        *next = sum;
        digits.MakePlain();
    }

    private int Width(int smallDigit) => (uint)smallDigit % 3 == 2 ? TopBits : LowBits;
}
