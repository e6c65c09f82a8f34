using ScottPlot;

namespace GpuRsa.Benchmarks.Suites.Plots;

/// <summary>
/// Okabe and Ito's colors, which the color-blind can tell apart. A name has one color in every chart.
/// </summary>
internal static class Palette
{
    public static Color Of(string name) => Color.FromHex(name.ToUpperInvariant() switch
    {
        "GPU" or "TENSOR CORES" => "#009E73",
        "MULTICORE" or "INTEGERS" => "#0072B2",
        "SEQUENTIAL" => "#56B4E9",
        "FIOS" or "DOUBLES" => "#D55E00",
        "CIOS" or "BOUNCYCASTLE" => "#E69F00",
        "FIPS" or "RESIDUES" or "KEYED RESIDUES" => "#CC79A7",
        _ => "#555555",
    });
}
