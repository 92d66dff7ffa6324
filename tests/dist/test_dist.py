"""Each file of `make dist` is installed outside the checkout and does its job, with no Rust at hand."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[2]
DIST, TOOLS = Path(os.environ["TAES_DIST"]), Path(os.environ["TOOLS"])
VERSION = tomllib.loads((PROJECT / "Cargo.toml").read_text())["workspace"]["package"]["version"]
GLIBC = (2, 17)
DEBIAN = {"x86_64": "amd64", "aarch64": "arm64"}
EACH_CPU = pytest.mark.parametrize("cpu", DEBIAN)
# The licences of the C code within one crate, and of the font within another.
NESTED = ("Meta Platforms", "Bitstream")
USUAL_PATH = os.environ["PATH"]
PYTHON = os.path.realpath(sys.executable)


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    """The PATH has the system's programs, less any of Rust's."""
    (tmp_path / "path").mkdir()
    for program in Path("/usr/bin").iterdir():
        if not program.name.startswith(("cargo", "rust")):
            (tmp_path / "path" / program.name).symlink_to(program)
    monkeypatch.setenv("PATH", str(tmp_path / "path"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.chdir(tmp_path)
    assert not shutil.which("cargo") and not shutil.which("rustc")


def run(*command, input=b""):
    return subprocess.run(command, input=input, stdout=subprocess.PIPE, check=True).stdout


def only(pattern):
    [file] = DIST.glob(pattern)
    return file


def on_old_glibc(cpu):
    """The start of a command that runs a program with the very glibc that we promise."""
    libraries = TOOLS / f"old-glibc/{cpu}-conda-linux-gnu/sysroot/lib64"
    [libgcc] = TOOLS.glob(f"old-glibc/lib/gcc/{cpu}-*/*")
    loader = libraries / "ld-{}.{}.so".format(*GLIBC)
    start = [loader, "--inhibit-cache", "--library-path", f"{libraries}:{libgcc}"]
    return start if cpu == "x86_64" else [f"qemu-{cpu}", *start]


def check_command(*taes):
    assert run(*taes, "--version").decode().split()[:2] == ["taes", VERSION]
    # The first block is FIPS 197's appendix C.1, and the second is under the tweak 1.
    options = ["--mode", "taes", "--key", bytes(range(16)).hex(), "--tweak", "00" * 16]
    sealed = run(*taes, "encrypt", *options, input=bytes(range(0, 256, 17)) * 2)
    assert sealed.hex() == "69c4e0d86a7b0430d8cdb78070b4c55a987887743de30fd8b495359415dc3b7c"

    plain = (PROJECT / "Cargo.lock").read_bytes() * 5
    Path("source").mkdir()
    Path("source/plain").write_bytes(plain)
    run(*taes, "encrypt", "source/plain", "-o", "sealed", "--password", "open sesame")
    assert run(*taes, "decrypt", "sealed", "--password", "open sesame") == plain
    run(*taes, "keygen", "-o", "key")
    run(*taes, "encrypt", "source", "-o", "vault", "--vault", "--key-file", "key")
    run(*taes, "decrypt", "vault", "-o", "restored", "--key-file", "key")
    assert Path("restored/plain").read_bytes() == plain
    # Another build wrote this one.
    shutil.copytree(PROJECT / "crates/taes-cli/tests/vault-v2/vault", "fixture")
    run(*taes, "verify", "fixture", "--key", bytes(range(32)).hex())


def check_needs(elf):
    dynamic = run("readelf", "--dynamic", "--version-info", "--wide", elf).decode()
    versions = re.findall(r"Name: GLIBC_(\S+)", dynamic)
    assert max(tuple(map(int, each.split("."))) for each in versions) <= GLIBC
    libraries = set(re.findall(r"Shared library: \[(.*?)\.so", dynamic))
    loaders = {"ld-linux-x86-64", "ld-linux-aarch64"}
    assert libraries - loaders <= {"libc", "libm", "libdl", "librt", "libpthread", "libgcc_s"}
    assert "RPATH" not in dynamic and "RUNPATH" not in dynamic
    check_names_no_folder(elf)


def check_names_no_folder(program):
    contents = Path(program).read_bytes()
    for folder in (Path.home() / ".cargo", TOOLS, PROJECT / "crates"):
        assert bytes(folder) not in contents


def check_licences(folder, *more):
    assert "Permission is hereby granted" in (folder / "LICENSE-MIT").read_text()
    assert "Apache License" in (folder / "LICENSE-APACHE").read_text()
    assert "Rust Standard Library" in (folder / "LICENSES-RUST.html").read_text()
    text = (folder / "LICENSES-DEPENDENCIES.txt").read_text()
    # A crate, and one that has no file of its own.
    for words in ("\nargon2 ", "\ncookie-factory ", *more):
        assert words in text


def check_prefix(prefix, cpu):
    check_needs(prefix / "bin/taes")
    check_command(*on_old_glibc(cpu), prefix / "bin/taes")
    check_licences(prefix / "share/doc/taes", *NESTED)
    assert (prefix / "share/doc/taes/docs/command-line.md").is_file()
    [page] = prefix.glob("share/man/man1/taes.1*")
    assert b".TH" in run("gzip", "--decompress", "--force", "--stdout", page)
    completions = prefix / "share/bash-completion/completions/taes"
    assert b"taes" in run("bash", "-c", '. "$0" && complete -p taes', completions)
    assert "#compdef taes" in next(prefix.glob("share/zsh/*/_taes")).read_text()
    assert "complete -c taes" in (prefix / "share/fish/vendor_completions.d/taes.fish").read_text()


def check_package(python, scripts):
    example = re.search(r"(?s)```python\n(.*?)```", (PROJECT / "README.md").read_text())[1]
    assert run(*python, "-c", example).strip() == b"attack at dawn"
    check_command(*python, scripts / "taes")


def test_every_file_has_its_checksum():
    listed = dict(line.split()[::-1] for line in (DIST / "SHA256SUMS").read_text().splitlines())
    files = [file for file in DIST.iterdir() if file.name != "SHA256SUMS"]
    assert listed == {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in files}
    assert len(listed) == 10


@EACH_CPU
def test_archive(cpu):
    archive = only(f"taes-{VERSION}-{cpu}-linux.tar.gz")
    Path("local").mkdir()
    run("tar", "-xf", archive, "--strip-components=1", "-C", "local")
    check_prefix(Path("local"), cpu)


@EACH_CPU
def test_debian_package(cpu):
    """It goes into a system of the test's own, which claims only the oldest libraries."""
    root, architecture = Path("root").absolute(), DEBIAN[cpu]
    (root / "var/lib/dpkg").mkdir(parents=True)
    entry = "Package: {}\nVersion: {}.{}\nArchitecture: {}\nStatus: install ok installed\n"
    entry += "Maintainer: none\nDescription: none\n\n"
    entries = (entry.format(name, *GLIBC, architecture) for name in ("libc6", "libgcc1"))
    (root / "var/lib/dpkg/status").write_text("".join(entries))
    dpkg = ["dpkg", f"--root={root}", "--log=log", "--force-not-root", "--force-bad-path"]
    run(*dpkg, "--add-architecture", architecture)
    # A slim system's dpkg is set to leave out the manuals.
    run(*dpkg, "--path-include=*", "--install", only(f"taes_{VERSION}_{architecture}.deb"))
    check_prefix(root / "usr", cpu)
    run(*dpkg, "--remove", f"taes:{architecture}")
    assert not (root / "usr").exists()


def test_zip():
    zipfile.ZipFile(only(f"taes-{VERSION}-x86_64-windows.zip")).extractall()
    folder = Path(f"taes-{VERSION}-x86_64-windows")
    headers = run("x86_64-w64-mingw32-objdump", "-p", folder / "taes.exe").decode().lower()
    libraries = re.findall(r"dll name: (\S+)\.dll", headers)
    # MinGW's own, which Windows does not have, all start so.
    assert "kernel32" in libraries and not any(name.startswith("lib") for name in libraries)
    check_names_no_folder(folder / "taes.exe")
    check_command("wine", folder / "taes.exe")
    check_licences(folder, *NESTED, "MinGW", "\nwindows-sys ")
    assert "Register-ArgumentCompleter" in (folder / "taes-completions.ps1").read_text()


@EACH_CPU
def test_wheel(cpu, monkeypatch):
    python = [PYTHON]
    if cpu == "aarch64":
        system = TOOLS / "old-glibc/aarch64-conda-linux-gnu/sysroot"
        python = ["qemu-aarch64", "-L", system, TOOLS / "python-aarch64/bin/python3"]
    # pip picks it from among the others, as it would from a registry.
    options = ["--no-index", "--only-binary=:all:", f"--find-links={DIST}", "--target=site"]
    platform = "--platform=manylinux_{}_{}_{}".format(*GLIBC, cpu)
    run(sys.executable, "-m", "pip", "install", "--quiet", *options, platform, f"taes=={VERSION}")
    monkeypatch.setenv("PYTHONPATH", os.path.abspath("site"))
    check_needs("site/taes/_native.abi3.so")
    check_package(python, Path("site/bin"))
    check_licences(Path(f"site/taes-{VERSION}.dist-info/licenses"), *NESTED, "\npyo3 ")


def test_web():
    """`make test-web` tries the page in a browser."""
    page = only(f"taes-{VERSION}.html")
    assert page.read_bytes() == (PROJECT / "dist/taes.html").read_bytes()
    Path("package.json").write_text("{}")
    run("npm", "install", "--offline", only(f"taes-{VERSION}.tgz"))
    check_licences(Path("node_modules/taes"), "\nwasm-bindgen ")
    program = """import { readFileSync } from "node:fs";
        import { open } from "taes";
        const key = Uint8Array.from({ length: 32 }, (_, index) => index);
        process.stdout.write(await open(readFileSync(0), { key }));"""
    sealed = (PROJECT / "crates/taes-file/tests/sealed-v1/key.taes").read_bytes()
    plain = run("node", "--input-type=module", "--eval", program, input=sealed)
    assert plain == bytes(index % 251 for index in range(16_484))


def test_source_distribution(monkeypatch):
    """This alone needs Rust."""
    source = only(f"taes-{VERSION}.tar.gz")
    with tarfile.open(source) as archive:
        assert f"taes-{VERSION}/Cargo.lock" in archive.getnames()
    build = Path("build").absolute()
    monkeypatch.setenv("PATH", f"{USUAL_PATH}:{TOOLS}/cross/bin")
    monkeypatch.setenv("CARGO_TARGET_DIR", str(build))
    monkeypatch.setenv("MATURIN_PEP517_ARGS", f"--config {build}/quick.toml")
    monkeypatch.setenv("MATURIN_NO_INSTALL_RUST", "1")
    run(PROJECT / "tests/warm-build.sh", build)
    run(PYTHON, "-m", "venv", "env")
    run("env/bin/pip", "install", "--quiet", "--no-cache-dir", source)
    check_package(["env/bin/python"], Path("env/bin"))
