namespace GpuRsa;

/// <summary>The forms in which a private key can be written.</summary>
public enum PrivateKeyFormat
{
    /// <summary>
    /// PKCS #8 as text: <c>BEGIN PRIVATE KEY</c>, or with a password <c>BEGIN ENCRYPTED PRIVATE KEY</c>.
    /// </summary>
    Pkcs8Pem,

    /// <summary>PKCS #8 in binary, encrypted if there is a password.</summary>
    Pkcs8Der,

    /// <summary>PKCS #1 as text: <c>BEGIN RSA PRIVATE KEY</c>.</summary>
    Pkcs1Pem,

    /// <summary>PKCS #1 in binary.</summary>
    Pkcs1Der,

    /// <summary>A JSON Web Key.</summary>
    Jwk,

    /// <summary>The <c>RSAKeyValue</c> element of .NET's <c>ToXmlString</c>.</summary>
    Xml,
}

/// <summary>The forms in which a public key can be written.</summary>
public enum PublicKeyFormat
{
    /// <summary>SubjectPublicKeyInfo as text: <c>BEGIN PUBLIC KEY</c>.</summary>
    SpkiPem,

    /// <summary>SubjectPublicKeyInfo in binary.</summary>
    SpkiDer,

    /// <summary>PKCS #1 as text: <c>BEGIN RSA PUBLIC KEY</c>.</summary>
    Pkcs1Pem,

    /// <summary>PKCS #1 in binary.</summary>
    Pkcs1Der,

    /// <summary>A JSON Web Key.</summary>
    Jwk,

    /// <summary>The <c>RSAKeyValue</c> element of .NET's <c>ToXmlString</c>.</summary>
    Xml,

    /// <summary>An <c>ssh-rsa</c> line, as OpenSSH and age take it.</summary>
    OpenSsh,

    /// <summary>As <see cref="PssSha384Der"/>, as text: <c>BEGIN PUBLIC KEY</c>.</summary>
    PssSha384Pem,

    /// <summary>
    /// SubjectPublicKeyInfo in binary, restricted to RSASSA-PSS with SHA-384 and a 48-byte salt.
    /// This is the token key that a Privacy Pass issuer publishes (RFC 9578).
    /// </summary>
    PssSha384Der,
}
