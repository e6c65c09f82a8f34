# cosign and sops keep their settings and caches here.
export HOME=$PWD

run 'gpursa-server init'

run aGVsbG8=
jq -r .data.signature printed | cut -d: -f3 | base64 -d >hello.sig
printf hello | openssl dgst -sha256 -sigopt rsa_padding_mode:pss -prverify demo/demo-1.pem -signature hello.sig

run 'url64()'
test "$(<printed)" = "$claims.$(printf %s "$claims" | openssl dgst -sha256 -sign demo/demo-1.pem | url64)"

run 'cosign sign-blob'
jq -r .messageSignature.signature release.json | base64 -d >release.sig
openssl dgst -sha256 -prverify demo/demo-1.pem -signature release.sig release.txt

run 'sops encrypt'
cmp printed plain.yaml
grep -qF "password: ENC[" sealed.yaml

skip 'exportable=true' "it needs a Vault. The server's VaultTests move a key out of a real one."
