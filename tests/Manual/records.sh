gpursa keygen --bits 2048 -o key.pem
gpursa keygen --bits 2048 -o new.pem
printf '%s\n' 'card one' 'card two' >cards.txt
printf '%s\n' 'serial one' 'serial two' >serials.txt

run 'gpursa batch rewrap'
printf '%s\n' 'card one' 'card two' valid valid | cmp - printed

printf 'an old record' | openssl pkeyutl -encrypt -inkey key.pem | base64 -w0 >old.b64
run '--padding pkcs1 old.b64'
base64 -d new.b64 | openssl pkeyutl -decrypt -inkey new.pem -pkeyopt rsa_padding_mode:oaep -pkeyopt rsa_oaep_md:sha256 |
  grep -qx 'an old record'
