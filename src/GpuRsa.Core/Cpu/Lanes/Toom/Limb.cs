using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;
using static GpuRsa.Cpu.Lanes.Toom.Doubles;

namespace GpuRsa.Cpu.Lanes.Toom;

/// <summary>
/// Three <em>small digits</em>, kept in a form in which a product of two limbs costs five instructions and not nine.
/// </summary>
/// <remarks>
/// This is Toom and Cook's idea. Take the digits as the polynomial low + middle·t + top·t². The product of two has five
/// coefficients, so its values at five points determine it, and each is just the product of the factors' values there.
/// So a limb is kept as its values at 0, 1, −1, 2 and ∞, where the last means the highest coefficient. A
/// <em>column</em>, which is a sum of such products, has the same form, and <see cref="Carries{T}"/> recovers its
/// coefficients. Every value is an integer that a double holds exactly, so none is ever subnormal.
/// </remarks>
internal struct Limb<T> where T : unmanaged
{
    public const int Points = 5;

    public T AtZero, AtOne, AtMinusOne, AtTwo, AtInfinity;

    // These three are for a limb, and not for a column.
    public readonly T Low => AtZero;
    public readonly T Middle => AtOne - AtZero - AtInfinity;
    public readonly T Top => AtInfinity;

    [MethodImpl(AggressiveInlining)]
    public void Set(T low, T middle, T top)
    {
        T ends = low + top;
        AtZero = low;
        AtOne = ends + middle;
        AtMinusOne = ends - middle;
        AtTwo = Fma(middle, All<T>(2), Fma(top, All<T>(4), low));
        AtInfinity = top;
    }
}
