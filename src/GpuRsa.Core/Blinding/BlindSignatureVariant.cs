namespace GpuRsa;

/// <summary>The four variants of RFC 9474. A key must serve only one.</summary>
public enum BlindSignatureVariant
{
    /// <summary>
    /// RSABSSA-SHA384-PSS-Randomized: a 48-byte salt, and 32 random bytes before the message. The usual choice.
    /// </summary>
    Sha384PssRandomized,

    /// <summary>RSABSSA-SHA384-PSSZERO-Randomized: no salt, and 32 random bytes before the message.</summary>
    Sha384PssZeroRandomized,

    /// <summary>
    /// RSABSSA-SHA384-PSS-Deterministic: a 48-byte salt. Only for messages that the signer cannot guess.
    /// </summary>
    Sha384PssDeterministic,

    /// <summary>
    /// RSABSSA-SHA384-PSSZERO-Deterministic: one signature for each message. Only for messages that the signer cannot
    /// guess.
    /// </summary>
    Sha384PssZeroDeterministic,
}
