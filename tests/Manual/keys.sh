run_csharp

# The modulus of a key, as OpenSSL reads it.
modulus() { openssl rsa -noout -modulus -in "$@"; }

echo 'a passphrase' >pass
run 'gpursa keygen'
openssl rsa -noout -check -in key.pem
modulus device-1.pem >/dev/null

fixtures=$root/tests/GpuRsa.Tests/Fixtures
cp "$fixtures/Keys/foreign/private.pfx-open" server.pfx
cp "$fixtures/Keys/foreign/private.ppk3" putty.ppk
cp "$fixtures/Passphrases/locked-with-cp1251.pem" old.pem
printf '\xef\xe0\xf0\xee\xeb\xfc\r\n' >old-pass
echo 'another passphrase' >new-pass
gpursa key "$fixtures/Keys/written/public.pem" --to jwks | jq '.keys[0].kid = "2026-01"' >jwks.json
run 'putty.ppk'
test "$(modulus public.pem -pubin)" = "$(modulus key.pem)"
test "$(modulus locked.pem -passin file:pass)" = "$(modulus key.pem)"
openssl rsa -noout -check -in putty.pem
tail -n "$(wc -l <"$fixtures/Keys/written/public.pem")" printed | cmp - "$fixtures/Keys/written/public.pem"

run 'old-pass'
test "$(modulus new.pem -passin file:new-pass)" = "$(modulus "$fixtures/Keys/written/private.pem")"
