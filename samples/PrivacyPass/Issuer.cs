using System.Security.Cryptography;
using System.Text.Json.Nodes;
using GpuRsa;

namespace PrivacyPass;

/// <summary>
/// An issuer of RFC 9578's publicly verifiable tokens.
/// A real one serves only the clients that its attester vouches for.
/// </summary>
internal static class Issuer
{
    public const BlindSignatureVariant Variant = BlindSignatureVariant.Sha384PssDeterministic;
    public const string DirectoryPath = "/.well-known/private-token-issuer-directory";
    public const byte TokenType = 2;

    /// <summary>Two bytes of token type, the last byte of the key's ID, and the blinded message.</summary>
    private const int RequestLength = 2 + 1 + 256;

    public static void MapIssuer(this WebApplication app, RsaEngine engine, BlindSigningKey key)
    {
        byte[] tokenKey = key.PublicKey.Key.Export(PublicKeyFormat.PssSha384Der);
        byte[] keyId = SHA256.HashData(tokenKey);
        byte[] prefix = [0, TokenType, keyId[^1]];

        // The directory's base64url keeps its padding.
        string encodedKey = Convert.ToBase64String(tokenKey).Replace('+', '-').Replace('/', '_');
        string directory = new JsonObject
        {
            ["issuer-request-uri"] = "/request",
            ["token-keys"] = new JsonArray(new JsonObject { ["token-type"] = TokenType, ["token-key"] = encodedKey }),
        }.ToJsonString();

        app.MapGet(DirectoryPath, (HttpResponse response) =>
        {
            response.Headers.CacheControl = "max-age=86400";
            return Results.Text(directory, "application/private-token-issuer-directory");
        });

        app.MapPost("/request", async (Stream body, CancellationToken cancellation) =>
        {
            // One byte more than a request has shows whether this one is too long.
            byte[] request = new byte[RequestLength + 1];
            int length = await body.ReadAtLeastAsync(request, request.Length, throwOnEndOfStream: false, cancellation);
            if (length != RequestLength || !request.AsSpan().StartsWith(prefix))
                return Results.UnprocessableEntity();
            try
            {
                // Concurrent requests share batches.
                ReadOnlySpan<byte> blindedMessage = request.AsSpan(prefix.Length..length);
                byte[] signature = await engine.SignBlindedAsync(key, blindedMessage, cancellation);
                return Results.Bytes(signature, "application/private-token-response");
            }
            catch (CryptographicException)
            {
                return Results.UnprocessableEntity(); // The blinded message is not below the modulus.
            }
        });
    }
}
