namespace GpuRsa.Gpu.Ptx;

/// <summary>Compiles a kernel for a value, as a C++ template would.</summary>
/// <remarks>
/// A C# kernel can be generic only in types. So the value gets a ticket, a small number, and the ticket is spelled as
/// a type: the register row of that length. The kernel is made generic in that type, and so knows its ticket as a
/// constant. It hands the ticket to a whole-row operation, whose algorithm runs on the host while the PTX is printed,
/// and can look the value up. See <see cref="Intrinsics"/>.
/// </remarks>
internal static class Baked
{
    private static readonly List<object> Values = [];

    /// <summary>Equal values get one type.</summary>
    public static Type TypeFor(object value)
    {
        lock (Values)
        {
            if (!Values.Contains(value))
                Values.Add(value);
            int ticket = Values.IndexOf(value) + 1;
            return RegisterRow.OfLength(ticket);
        }
    }

    public static int Ticket<TBaked>() where TBaked : unmanaged => RegisterRow.Length<TBaked>();

    public static T Value<T>(int ticket)
    {
        lock (Values)
            return (T)Values[ticket - 1];
    }
}
