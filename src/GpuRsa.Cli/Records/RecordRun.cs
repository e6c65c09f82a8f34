using System.CommandLine;
using System.Security.Cryptography;
using System.Text;
using GpuRsa.Cli.Files;
using GpuRsa.Cli.Options;
using GpuRsa.Cli.Terminal;
using GpuRsa.Padding.Hashing;

namespace GpuRsa.Cli.Records;

/// <summary>
/// Takes one input to one output, in the encodings that the command line names. Each way returns the exit code.
/// </summary>
/// <remarks>
/// A record is a line or a block of the input. Three threads work on records at once. In the <see cref="RecordFeed"/>,
/// a reader cuts the input into records, and a parser decodes them and gathers them into a group. The calling thread
/// takes each group through the engine (<see cref="RecordPipeline"/>). The <see cref="RecordWriter"/> then writes one
/// record for each that was read, so that a bad one keeps its place and the rest stay in step with the input.
/// </remarks>
internal sealed class RecordRun(ParseResult parsed, Input input, Stream source, Output output)
{
    /// <summary>Bounds the memory that a group's results take, whatever the key's size.</summary>
    private const int MaxGroupBytes = 16 << 20;

    /// <summary>A guess at the length of a short line, by which to choose an engine.</summary>
    private const int ShortLine = 32;

    private readonly FieldEncoding _blocks = RecordOptions.Blocks(parsed);
    private readonly FieldEncoding _plaintexts = RecordOptions.Plaintexts(parsed);

    /// <summary>Whether messages have nothing to part them, so that all the input is one.</summary>
    public bool IsOneMessage => _plaintexts == FieldEncoding.Binary;

    private bool IsQuiet => parsed.GetValue(ReportOptions.Quiet);

    /// <summary>Takes all the input as one message, or its hash as one. If that fails, nothing is written.</summary>
    public int Whole(RecordOperation operation, HashAlgorithmName? hash = null)
    {
        Begin(FieldEncoding.Binary);
        using RecordGroup group = new([RecordState.Item], ReadWhole(operation.Key, hash), Signatures: null, End: 0);
        using RsaEngine engine = CreateEngine(operation, count: 1);
        using Answers answers = operation.Apply(engine, group);
        if (!answers.Values!.Succeeded(0))
        {
            Reason reason = operation.Explain(group.Items[0].Length);
            throw new CliException($"{input.Name} is one message, and {reason.Cause}", reason.Hint);
        }
        output.Stream.Write(answers.Values[0]);
        output.Commit();
        return ExitCode.Done;
    }

    /// <summary>Takes each line or block as a record. The output is kept even if some fail.</summary>
    public int Each(RecordOperation operation)
    {
        FieldEncoding items = operation.ReadsBlocks ? _blocks : _plaintexts;
        FieldEncoding results = operation.ResultLength > 0 ? _blocks : _plaintexts;
        string unit = items == FieldEncoding.Binary ? "block" : "line";
        Begin(results);

        long? total = source.CanSeek ? source.Length - source.Position : null;
        Func<double, string>? amount = total is null ? count => $"{count:N0} {unit}s" : null;
        using ProgressBar? bar = IsQuiet ? null : ProgressBar.Start(output.IsTerminal || input.IsTyped, amount);
        FailureReport failures = new(unit, bar);
        using RecordWriter writer = new(output.Stream, results, operation, output.IsShown, failures);
        Pump(operation, items, results, (group, answers) =>
        {
            writer.Write(group, answers);
            bar?.Report(total is { } length ? Math.Min(group.End, length) : writer.Count, total);
        });
        output.Commit();

        // The last of a long list is all that a person sees of it.
        if (failures.Count > 1 && !IsQuiet)
            failures.Summarize(writer.Count);
        return failures.Count > 0 ? ExitCode.Failed : ExitCode.Done;
    }

    private void Pump(
        RecordOperation operation, FieldEncoding items, FieldEncoding results, Action<RecordGroup, Answers> write)
    {
        int blockSize = operation.Key.BlockSize;
        int maxGroup = Math.Min(RecordParser.MaxCount, MaxGroupBytes / Math.Max(blockSize, operation.ResultLength));
        long count = WorkEstimate.Of(source, operation.ReadsBlocks ? blockSize : ShortLine);

        // Groups start small and grow with the engine's pace. On a GPU they start at the largest, or it would compile a
        // kernel for sizes that it soon leaves behind.
        bool isGpu = parsed.GetValue(EngineChoice.Backend) == EngineChoice.Gpu;
        RecordReader reader =
            items == FieldEncoding.Binary ? new BlockReader(source, blockSize) : new LineReader(source);
        RecordParser parser =
            new(items, operation.ReadsSignatures ? _blocks : null, keepsBlanks: results == FieldEncoding.Binary);
        using RecordFeed feed = new(reader, parser, isGpu ? maxGroup : RecordPipeline.SmallGroup);
        using RsaEngine engine = CreateEngine(operation, count);
        try
        {
            RecordPipeline.Run(feed, group => operation.Apply(engine, group), write, maxGroup);
        }
        catch (DecoderFallbackException)
        {
            throw new CliException($"{input.Name} starts as UTF-16, and does not go on so", "save it as UTF-8");
        }
    }

    private void Begin(FieldEncoding results)
    {
        if (results == FieldEncoding.Binary && output.IsShown)
            throw new CliException("binary output would garble the terminal", "name a file with -o, or pass '-o -'");
        input.PromptIfTyped();
    }

    private RsaEngine CreateEngine(RecordOperation operation, long count) =>
        EngineChoice.Create(parsed, new(operation.Key.KeySize, count, operation.IsPrivate));

    private RsaBatch ReadWhole(RsaPublicKey key, HashAlgorithmName? hash)
    {
        if (hash is { } name)
            return RsaBatch.From([HashFunction.From(name).Hash(source)]);

        // A message that fills a block is too long already, so the rest need not be read.
        Span<byte> message = stackalloc byte[key.BlockSize];
        try
        {
            int length = source.ReadAtLeast(message, message.Length, throwOnEndOfStream: false);
            return RsaBatch.From(message[..length], [length]);
        }
        finally
        {
            CryptographicOperations.ZeroMemory(message);
        }
    }
}
