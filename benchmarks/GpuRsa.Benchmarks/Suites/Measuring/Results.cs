using System.Text.Json;

namespace GpuRsa.Benchmarks.Suites.Measuring;

/// <summary>An experiment's figures as they are saved, so that another machine can draw them.</summary>
internal sealed record Results(string Experiment, string Machine, Figure[] Figures)
{
    private const string Suffix = "-figures.json";

    private static readonly JsonSerializerOptions Json = new()
    {
        WriteIndented = true,
        RespectNullableAnnotations = true,
        RespectRequiredConstructorParameters = true,
    };

    public static IEnumerable<Results> Load(string folder) =>
        Directory.GetFiles(folder, "*" + Suffix).Order().Select(Read);

    public void Save(string folder) =>
        File.WriteAllText(Path.Join(folder, Experiment + Suffix), JsonSerializer.Serialize(this, Json));

    private static Results Read(string path) =>
        JsonSerializer.Deserialize<Results>(File.ReadAllText(path), Json)
        ?? throw new JsonException($"{path} is empty.");
}
