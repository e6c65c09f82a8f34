#!/usr/bin/env python3
"""Times the gpursa program beside age, as whole processes that take turns, and checks every result.

Needs Linux, age and the SDK.
"""
import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Callable, NamedTuple

EMPTY_PROJECT = """<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><OutputType>Exe</OutputType><TargetFramework>net10.0</TargetFramework></PropertyGroup>
</Project>"""


class Run(NamedTuple):
    seconds: float
    megabytes: float


def run(command: list[str]) -> Run:
    errors_to_file = (os.POSIX_SPAWN_OPEN, 2, "errors", os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
    started = time.perf_counter()
    process = os.posix_spawnp(command[0], command, os.environ, file_actions=[errors_to_file])
    _, status, usage = os.wait4(process, 0)
    seconds = time.perf_counter() - started
    require(status == 0, f"{' '.join(command)} failed: {Path('errors').read_text()}")
    return Run(seconds, usage.ru_maxrss * 1024 / 1e6)


def require(condition: bool, message: str) -> None:
    if not condition:
        raise SystemExit(message)


def race(
    title: str, rounds: int, ours: list[str], peer: list[str], check: Callable[[], bool], peer_writes: bool = True
) -> None:
    """Each command writes 'out', and the median of each side's times counts."""
    sides: tuple[list[Run], list[Run]] = ([], [])
    for _ in range(rounds):
        for runs, command in zip(sides, (ours, peer)):
            runs.append(run(command))
            require((command is peer and not peer_writes) or check(), f"{' '.join(command)} gave a wrong result")
            subprocess.run(["rm", "-rf", "out"], check=True)
    mine, theirs = (statistics.median(one.seconds for one in runs) for runs in sides)
    ratio = f"{theirs / mine:.2f}x as fast" if peer_writes else f"{mine / theirs:.2f}x as long"
    peak = max(one.megabytes for one in sides[0])
    print(f"{title:<46} {mine:8.3f} s {theirs:8.3f} s  {ratio:<15} {peak:4.0f} MB", flush=True)


def opens_to(plain: str) -> Callable[[], bool]:
    pipeline = f"age -d -i key out | cmp -s - {plain}"
    return lambda: subprocess.run(["bash", "-o", "pipefail", "-c", pipeline], check=False).returncode == 0


def equals(plain: str) -> Callable[[], bool]:
    return lambda: subprocess.run(["diff", "-rq", "out", plain], check=False).returncode == 0


def large(gpursa: str) -> None:
    with open("large", "wb") as file:
        for _ in range(1000):
            file.write(os.urandom(1_000_000))
    encrypt = ["-R", "key.pub", "-o", "out", "large"]
    race("encrypt 1 GB, beside age", 5, [gpursa, "encrypt", *encrypt], ["age", *encrypt], opens_to("large"))
    run(["age", "-R", "key.pub", "-o", "large.age", "large"])
    decrypt = ["-i", "key", "-o", "out", "large.age"]
    race("decrypt 1 GB, beside age", 5, [gpursa, "decrypt", *decrypt], ["age", "-d", *decrypt], equals("large"))
    os.remove("large")
    os.remove("large.age")


def folder(gpursa: str) -> None:
    os.mkdir("plain")
    for index in range(10_000):
        Path(f"plain/{index}").write_bytes(os.urandom(1000))
    run([gpursa, "encrypt", "-R", "key.pub", "-o", "locked", "plain"])
    loop = 'mkdir out; for file in locked/*; do name=${file#*/}; age -d -i key -o "out/${name%.age}" "$file"; done'
    decrypt = [gpursa, "decrypt", "-i", "key", "-o", "out", "locked"]
    race("decrypt 10,000 files of 1 kB, beside age", 1, decrypt, ["bash", "-ec", loop], equals("plain"))


def start(gpursa: str) -> None:
    os.mkdir("empty")
    Path("empty/empty.csproj").write_text(EMPTY_PROJECT)
    Path("empty/Program.cs").write_text("return 0;")
    dotnet("build", "empty", "-c", "Release", "-o", "empty/bin")
    Path("small").write_bytes(os.urandom(1000))
    run(["age", "-R", "key.pub", "-o", "small.age", "small"])
    empty = ["empty/bin/empty"]
    encrypt = [gpursa, "encrypt", "-R", "key.pub", "-o", "out", "small"]
    decrypt = [gpursa, "decrypt", "-i", "key", "-o", "out", "small.age"]
    race("encrypt 1 kB, beside an empty .NET program", 31, encrypt, empty, opens_to("small"), peer_writes=False)
    race("decrypt 1 kB, beside an empty .NET program", 31, decrypt, empty, equals("small"), peer_writes=False)


def dotnet(*arguments: str) -> None:
    quietly = ["--nologo", "-v", "quiet", "-clp:NoSummary"]
    subprocess.run(["dotnet", *arguments, *quietly, "--disable-build-servers"], check=True)


def main() -> None:
    parts = {"start": start, "large": large, "folder": folder}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=list(parts), help="run one part")
    parser.add_argument("--gpursa", type=os.path.abspath, help="the program to time; by default it is published afresh")
    parser.add_argument("--bits", default="2048", help="the key's size (default 2048)")
    parser.add_argument("--scratch", default="/dev/shm", help="a folder with 3 GB free (default /dev/shm: no disk)")
    options = parser.parse_args()

    project = Path(__file__).resolve().parent.parent / "src/GpuRsa.Cli"
    with tempfile.TemporaryDirectory() as programs, tempfile.TemporaryDirectory(dir=options.scratch) as scratch:
        os.chdir(scratch)
        if options.gpursa is None:
            dotnet("publish", str(project), "-o", programs)
        gpursa = options.gpursa or f"{programs}/gpursa"
        run([gpursa, "keygen", "--bits", options.bits, "-o", "key"])
        machine = f"RSA-{options.bits}, {os.cpu_count()} cores"
        print(f"{machine:<46} {'gpursa':>10} {'peer':>10}  {'gpursa is':<15} peak memory")
        for name, part in parts.items():
            if options.only in (None, name):
                part(gpursa)


main()
