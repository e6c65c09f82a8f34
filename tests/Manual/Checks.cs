global using static Checks;
using System.Runtime.CompilerServices;

internal static class Checks
{
    public static void Check(bool isRight, [CallerArgumentExpression(nameof(isRight))] string claim = "")
    {
        if (!isRight)
            throw new InvalidOperationException($"After the examples, this is false: {claim}");
    }
}
