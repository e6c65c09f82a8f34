// The examples.

using RSA platform = key.ToRSA();
Check(plaintexts[1].SequenceEqual("two"u8));
Check(platform.Decrypt(ciphertexts[0], RSAEncryptionPadding.OaepSHA256).SequenceEqual("one"u8));
Check(platform.VerifyData("one request"u8, signature, HashAlgorithmName.SHA256, RSASignaturePadding.Pss));
