namespace GpuRsa.Keys.Lists;

/// <summary>Pieces that this folder's regular expressions share.</summary>
/// <remarks>
/// They search a <see cref="Sheet"/>. There <c>\n</c> ends a line, <c>\r</c> is a line end that was escaped, and
/// <c>\v</c> is the '>' that quotes mail. <c>\x20</c> is a space, where a pattern ignores its own layout.
/// <para>
/// The text may be hostile, so a search must take linear time. That is why many repeats have a bound, as in
/// <c>{0,80}</c>, or lie in an atomic group, <c>(?>…)</c>, which is never tried again at a shorter length.
/// </para>
/// </remarks>
internal static class Patterns
{
    /// <summary>Matches no character, only the place where the text or a line starts.</summary>
    public const string LineStart = @"(?<![^\r\n])";

    public const string RestOfLine = @"[^\r\n]*";

    /// <summary>As little as will do, over any number of lines.</summary>
    public const string Anything = "(?s:.*?)";

    public const string Base64Digit = "[A-Za-z0-9+/]";

    /// <summary>A digit of the standard alphabet, or of the one for URLs.</summary>
    public const string AnyBase64Digit = "[A-Za-z0-9+/_-]";

    public const string DigitOrPadding = "[A-Za-z0-9+/=]";
}
