run_csharp

# The reader stands in the checkout. Here only the builds use it, and the tools are installed in a home of their own.
dotnet() {
  case $1 in
    test) echo "Skipped 'dotnet test', which is another step of .ci/run." >&2 ;;
    run) env -C "$root" dotnet "$@" ;;
    pack) command dotnet "$@" "$root/GpuRsa.sln" ;;
    *) DOTNET_CLI_HOME=$PWD NUGET_PACKAGES=$PWD/packages command dotnet "$@" ;;
  esac
}
run 'compare README.md'
grep -qi multicore printed

run 'dotnet tool install'
PATH=$PWD/.dotnet/tools:$PATH
test -x .dotnet/tools/gpursa -a -x .dotnet/tools/gpursa-server

cp "$root/README.md" .
run 'gpursa keygen'
cmp printed README.md
age -d -i key.pem README.age | cmp - README.md

run 'gpursa-server init'
curl -sf -H "X-Vault-Token: $(<demo/token)" http://127.0.0.1:8200/v1/transit/keys/demo | grep -q 'BEGIN PUBLIC KEY'
