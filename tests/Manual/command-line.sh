echo 'some notes' >notes.txt
run 'gpursa keygen -o key.pem'
cmp printed notes.txt

for owner in alice bob older; do
  gpursa keygen --bits 2048 -o "$owner"
done
mv older older.pem
mkdir photos
echo 'a picture' >photos/a.jpg
run 'meet at noon'
test "$(age -d -i bob printed)" = 'meet at noon'
age -d -i key.pem photos.tar.age | tar xO photos/a.jpg | cmp - photos/a.jpg
age -d -i key.pem locked/a.jpg.age | cmp - photos/a.jpg
diff -r photos restored

tar cf release.tar photos
run 'openssl dgst'
grep -qx 'Verified OK' printed

run 'gpursa completion bash'
complete -p gpursa >/dev/null
