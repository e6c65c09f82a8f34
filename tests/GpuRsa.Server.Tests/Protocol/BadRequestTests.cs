using System.Text;

namespace GpuRsa.Server.Tests.Protocol;

public sealed class BadRequestTests
{
    private static readonly (string Route, string Body, string Cause)[] Mistakes =
    [
        ("sign/k", "{", "not valid JSON at line 1"),
        ("sign/k", "{}{}", "not valid JSON"),
        ("sign/k", "[]", "must be a JSON object"),
        ("sign/k", "\uFEFF{}", "byte order mark"),
        ("sign/k", """{"input":"","\u0069nput":""}""", "duplicate member, input"),
        ("sign/k", """{"x":[{"a":1,"a":2}]}""", "duplicate member"),
        ("sign/k", """{"input":"\ud800"}""", "no Unicode character"),
        ("sign/k", """{"\ud800":1}""", "no Unicode character"),
        ("sign/k", $$"""{"x":{{new('[', 32)}}{{new(']', 32)}}}""", "nested more than 32"),
        ("sign/k", $$"""{"{{new('n', 257)}}":1}""", "longer than 256"),
        ("sign/k", $"{{{string.Join(',', Enumerable.Range(0, 257).Select(i => $"\"m{i}\":0"))}}}",
            "more than 256 members"),
        ("sign/k", $"{{\"batch_input\":[{string.Join(',', Enumerable.Repeat("{}", 10_001))}]}}",
            "more than 10000 items"),
        ("sign/k", """{"batch_input":[]}""", "batch_input is empty"),
        ("sign/k", """{"batch_input":[1]}""", "array of objects"),
        ("sign/k", """{"input":[]}""", "input must not be an object or an array"),
        ("sign/k", """{"input":"aGk"}""", "input is not base64"),
        ("sign/k", """{"key_version":3}""", "higher than the latest"),
        ("sign/k", """{"key_version":-1}""", "no version of the key"),
        ("sign/k", """{"key_version":99999999999}""", "key_version must be a whole number"),
        ("sign/k", """{"prehashed":"yes"}""", "prehashed must be true or false"),
        ("sign/k", """{"prehashed":true,"input":"aGk="}""", "prehashed input must be as long"),
        ("sign/k", """{"salt_length":223}""", "salt_length is too long"),
        ("sign/k", """{"salt_length":-2}""", "salt_length must be"),
        ("sign/k", """{"signature_algorithm":"ecdsa"}""", "signature_algorithm"),
        ("sign/k", """{"hash_algorithm":"sha1"}""", "hash_algorithm"),
        ("sign/k", """{"hash_algorithm":"none"}""", "hash_algorithm"),
        ("sign/k/sha2-224", "", "hash_algorithm"),
        ("sign/absent", "", "key not found"),
        ("verify/k", "", "missing signature"),
        ("verify/k", """{"signature":"aGk="}""", "must start with vault:vN:"),
        ("verify/k", """{"signature":"vault:v3:aGk="}""", "no version of the key"),
        ("verify/k", """{"signature":"vault:v1:aGk=","marshaling_algorithm":"jws"}""", "unpadded base64url"),
        ("encrypt/absent", """{"plaintext":""}""", "key not found"),
        ("encrypt/k", """{"plaintext":null}""", "missing plaintext"),
        ("encrypt/k", $$"""{"plaintext":"{{Convert.ToBase64String(new byte[191])}}"}""", "longer than the 190 bytes"),
        ("encrypt/k", """{"plaintext":"","associated_data":"aGk="}""", "associated_data"),
        ("encrypt/k", """{"batch_input":[{"plaintext":""}],"associated_data":"aGk="}""", "associated_data"),
        ("encrypt/k", """{"plaintext":"","padding_scheme":"pkcs1v15"}""", "padding_scheme must be oaep"),
        ("decrypt/k", """{"ciphertext":"vault:v1:","padding_scheme":"pkcs1v15"}""", "padding_scheme must be oaep"),
        ("rewrap/k", """{"ciphertext":"vault:v1:","decrypt_padding_scheme":"pkcs1v15"}""", "decrypt_padding_scheme"),
        ("datakey/wrapped/k", """{"bits":64}""", "bits must be"),
        ("datakey/other/k", "", "datakey/plaintext or datakey/wrapped"),
    ];

    [Fact]
    public async Task AMistakeIs400AndNamesItsCause()
    {
        await using LocalServer server = await LocalServer.StartAsync();
        foreach ((string route, string body, string cause) in Mistakes)
        {
            Answer answer = await server.Root.PostAsync(route, body);
            Assert.True(
                answer.Status == 400 && answer.Error.Contains(cause), $"{cause}: {answer.Status} {answer.Text}");
        }
        Assert.Contains(
            "UTF-8", (await server.Root.PostAsync("sign/k", Encoding.Latin1.GetBytes("""{"x":"é"}"""))).Error);

        Answer wrapped =
            await server.Root.SendAsync("PUT", "transit/sign/k", "", headers => headers.Add("X-Vault-Wrap-TTL", "60"));
        Assert.Contains("X-Vault-Wrap-TTL", wrapped.Error);
    }

    [Fact]
    public async Task ABodyAtEachLimitIsTaken()
    {
        string[] bodies =
        [
            $$"""{"x":{{new('[', 31)}}{{new(']', 31)}}}""",
            $$"""{"{{new('n', 256)}}":1}""",
            $"{{{string.Join(',', Enumerable.Range(0, 256).Select(i => $"\"m{i}\":0"))}}}",
            $"{{\"batch_input\":[{string.Join(',', Enumerable.Repeat("{}", 10_000))}]}}",
            """{"salt_length":222}""",
        ];
        await using LocalServer server = await LocalServer.StartAsync();
        foreach (string body in bodies)
            Assert.Equal(200, (await server.Root.PostAsync("sign/k", body)).Status);
    }

    [Fact]
    public async Task NoRouteChangesOrExportsAKey()
    {
        await using LocalServer server = await LocalServer.StartAsync();
        Assert.Equal(405, (await server.Root.PostAsync("keys/new")).Status);
        Assert.Equal(405, (await server.Root.SendAsync("DELETE", "transit/keys/k")).Status);
        Assert.Equal(404, (await server.Root.PostAsync("keys/k/rotate")).Status);
        Assert.Equal(404, (await server.Root.PostAsync("keys/k/import")).Status);
        Assert.Equal(404, (await server.Root.GetAsync("transit/export/signing-key/k")).Status);
    }

    [Fact]
    public async Task BadFramingAndLargeHeadsGetTheirStatuses()
    {
        await using LocalServer server = await LocalServer.StartAsync();
        (string Framing, string Body, int Status)[] cases =
        [
            ($"Content-Length: {(32 << 20) + 1}", "", 413),
            ($"X-Padding: {new('x', 16 << 10)}", "", 431),
            ("Transfer-Encoding: chunked", "zz\r\n", 400),
            ("Transfer-Encoding: chunked", "FFFFFFFF\r\n", 400),
            ("Transfer-Encoding: chunked", "1\r\n{\r\n1\r\n}\r\n0\r\n\r\n", 200),
        ];
        foreach ((string framing, string body, int status) in cases)
        {
            using StreamReader reply = await server.Root.SendRawAsync(server.Root.HeadOfSigning(framing) + body);
            Assert.StartsWith($"HTTP/1.1 {status}", await reply.ReadLineAsync());
        }
    }
}
