using System.CommandLine;
using System.Runtime;
using System.Security.Cryptography;
using GpuRsa.Cli.Speed;

namespace GpuRsa.Benchmarks.Engine;

/// <summary>The rate and the waits of single RSA-2048 requests.</summary>
internal static class ServeCommand
{
    public static Command Create()
    {
        Option<int[]> callers = new("--callers")
        {
            Description = "Requests in flight; each number is a run.",
            DefaultValueFactory = _ => [1, 10_000],
            AllowMultipleArgumentsPerToken = true,
        };
        Option<int[]> keys = new("--keys")
        {
            Description = "Each request's key is drawn from so many; each number is a run.",
            DefaultValueFactory = _ => [1],
            AllowMultipleArgumentsPerToken = true,
        };
        Option<string[]> calls = new Option<string[]>("--calls")
        {
            Description = "Which to time. The callers of AsRSA are threads, so keep them few.",
            DefaultValueFactory = _ => ["sign", "decrypt"],
            AllowMultipleArgumentsPerToken = true,
        }.AcceptOnlyFromAmong("sign", "decrypt", "rsa-sign", "rsa-verify");
        Option<double> seconds = new("--seconds")
        {
            Description = "The measured time of each run, after a warm-up as long.",
            DefaultValueFactory = _ => 3,
        };
        Command command = new("serve", "Times single requests under many callers and keys.")
        {
            BackendChoice.Option, callers, keys, calls, seconds,
        };
        command.SetAction(parsed =>
        {
            using RsaEngine engine = BackendChoice.Create(parsed);
            string collector = GCSettings.IsServerGC ? "server" : "workstation";
            Console.WriteLine($"RSA-2048 on {engine.Description}; {collector} GC. Each answer is checked.");
            double time = parsed.GetValue(seconds);
            foreach (int keyCount in parsed.GetRequiredValue(keys))
            {
                using Samples samples = new(2048, keyCount, default);
                foreach (string call in parsed.GetRequiredValue(calls))
                {
                    Callers load = Load(engine, samples, call);
                    foreach (int count in parsed.GetRequiredValue(callers))
                    {
                        string figures = load.Measure(count, warmUp: time, seconds: time);
                        Console.WriteLine($"{keyCount,7:N0} keys, {count,6:N0} in flight, {call,-10}{figures}");
                    }
                }
            }
        });
        return command;
    }

    private static Callers Load(RsaEngine engine, Samples samples, string call)
    {
        RSASignaturePadding pkcs1 = RSASignaturePadding.Pkcs1;
        byte[][] messages = samples.Messages;
        if (call == "decrypt")
        {
            byte[][] ciphertexts = samples.Ciphertexts;
            return new(i => engine.DecryptAsync(samples.KeyOf(i), ciphertexts[i], Samples.Oaep), messages);
        }
        byte[][] signatures = samples.Pkcs1Signatures;
        if (call == "sign")
            return new(i => engine.SignAsync(samples.KeyOf(i), messages[i], Samples.Hash, pkcs1), signatures);

        RSA[] rsas = [.. messages.Select((_, i) => engine.AsRSA(samples.KeyOf(i)))];
        byte[] Sign(int i) => rsas[i].SignData(messages[i], Samples.Hash, pkcs1);
        bool IsValid(int i) => rsas[i].VerifyData(messages[i], signatures[i], Samples.Hash, pkcs1);
        byte[] Verify(int i) => IsValid(i) ? signatures[i] : [];
        return new(i => Task.FromResult(call == "rsa-sign" ? Sign(i) : Verify(i)), signatures) { Block = true };
    }
}
