"""Mirrors and vaults."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from programs import KEY, hidden_files, make_tree, noise, read_tree, wait_until

FILES = {
    "empty": b"",
    "large": noise(3_000_000),
    "grün/密 🔑.txt": b"text\r\n" * 1000,
    "a/b/c": b"deep",
    "a/sparse": bytes(100_000) + b"end",
}
# As Linux has them, and as Windows lists them.
FOREIGN = {
    "nul": "nul",
    "a/CON.txt": r"a\CON.txt",
    "com1": "com1",
    "dot.": "dot.",
    "space ": "space ",
    "what?": "what?",
    "12:30": "12%3A30",
    "..\\up": "..%5Cup",
    "aux/within": "aux",
    os.fsdecode(b"caf\xe9") if os.name != "nt" else "": "caf\ufffd",
}
KINDS = pytest.mark.parametrize("kind", [(), ("--vault",)], ids=["mirror", "vault"])
BACK_UP = ("encrypt", "source", "-o", "backup", *KEY)
RESTORE = ("decrypt", "backup", "-o", "restored", *KEY)


@pytest.fixture(autouse=True)
def source(folder):
    make_tree("source", FILES)
    yield
    assert not hidden_files()


@KINDS
@pytest.mark.parametrize("to_linux", [True, False])
def test_a_tree_travels_between_the_systems(taes, linux, kind, to_linux):
    writer, reader = (taes, linux) if to_linux else (linux, taes)
    for path in ("source/a/b/c", "source/a"):
        os.utime(path, (10**9, 10**9))
    writer(*BACK_UP, *kind)
    for _ in range(2):
        run = reader.run(*RESTORE, "-q")
        assert (run.returncode, run.stderr) == (0, b"")
    assert read_tree("restored") == FILES
    assert {os.stat(path).st_mtime for path in ("restored/a/b/c", "restored/a")} == {10**9}
    reader("verify", "backup", *KEY, *(["--against", "restored"] if kind else []))


@KINDS
def test_update_delete_rekey_and_replace(taes, kind):
    taes(*BACK_UP, *kind)
    taes(*RESTORE)
    shutil.rmtree("source/a/b")
    make_tree("source", {"large": b"changed", "new": b"new"})
    taes(*BACK_UP, "--delete", *(kind or ["--update"]))
    taes("rekey", "backup", *KEY, "--new-key-file", "k2", *(["--full"] if kind else []))
    taes.fails("verify", "backup", *KEY)
    taes("decrypt", "backup", "-o", "fresh", "--key-file", "k2")
    assert read_tree("fresh") == read_tree("source")
    for option in ("--update", "--force"):
        Path("restored/large").write_bytes(b"older")
        os.utime("restored/large", (10**9, 10**9))
        taes("decrypt", "backup", "-o", "restored", "--key-file", "k2", option)
        assert Path("restored/large").read_bytes() == b"changed"


@KINDS
def test_names_that_windows_cannot_hold_are_listed_and_the_rest_restored(taes, linux, kind):
    # A mirror that holds the others cannot be copied to Windows at all.
    foreign = FOREIGN if kind else {name: FOREIGN[name] for name in ("dot.", "space ")}
    make_tree("source", dict.fromkeys([*foreign, "README", "readme"], b"x"))
    linux(*BACK_UP, *kind)
    lines = taes.fails(*RESTORE).splitlines()
    refused = [line for line in lines if "allows no such name" in line]
    assert len(refused) == len(foreign)
    for shown in foreign.values():
        assert any(f"\\{shown}" in line for line in refused), shown
    assert sum("clashes" in line for line in lines) == 1
    restored = read_tree("restored")
    assert restored in (FILES | {"README": b"x"}, FILES | {"readme": b"x"})
    assert sorted(os.listdir()) == ["backup", "k", "k2", "restored", "source"]
    if kind:
        for name in ("a/CON.txt", "12%3A30", "..%5Cup"):
            assert taes("decrypt", "backup", "--only", name, "-o", "-", *KEY) == b"x"


def test_a_source_with_such_names_is_read_as_it_is(taes, linux):
    make_tree("source", {"dot": b"one", "dot.": b"another", "nul": b"no device"})
    taes(*BACK_UP, "--vault")
    linux(*RESTORE)
    assert read_tree("restored") == read_tree("source")


def test_links_from_linux(taes, linux):
    os.link("source/large", "source/a/again")
    os.symlink("b/c", "source/a/link")
    linux(*BACK_UP, "--vault")
    assert "makes no symbolic links" in taes.fails(*RESTORE)
    assert read_tree("restored") == FILES | {"a/again": FILES["large"]}
    assert os.path.samefile("restored/large", "restored/a/again")


def test_hard_links_go_to_linux(taes, linux):
    os.link("source/large", "source/a/again")
    taes(*BACK_UP, "--vault")
    linux(*RESTORE)
    assert os.path.samefile("restored/large", "restored/a/again")


@KINDS
def test_the_output_is_not_inside_the_source(taes, kind):
    message = taes.fails("encrypt", "source", "-o", r"SOURCE\a\out", *KEY, *kind, status=2)
    assert "inside" in message
    assert read_tree("source") == FILES


@KINDS
def test_a_restore_spares_the_key(taes, kind):
    make_tree("source", {"K": b"not the key"})
    taes(*BACK_UP, *kind)
    assert "holds the secret" in taes.fails("decrypt", "backup", "-o", ".", "--force", *KEY)
    assert Path("k").read_text() == "01" * 32


@KINDS
def test_a_restore_does_not_write_into_its_backup(taes, kind):
    make_tree("source", {"BACKUP/planted": b"x"})
    taes(*BACK_UP, *kind)
    before = read_tree("backup")
    assert "choose another output" in taes.fails("decrypt", "backup", "-o", ".", *KEY)
    assert read_tree("backup") == before


def test_a_change_that_keeps_the_size_and_time_is_backed_up(taes):
    for contents in (b"one", b"two"):
        Path("source/a/b/c").write_bytes(contents)
        os.utime("source/a/b/c", (10**9, 10**9))
        taes(*BACK_UP, "--vault")
    assert taes("decrypt", "backup", "--only", r"a\b\c", "-o", "-", *KEY) == b"two"


def test_history_and_pruning(taes):
    def snapshots():
        return json.loads(taes("list", "backup", "--snapshots", "--json", *KEY))["snapshots"]

    for _ in range(2):
        taes(*BACK_UP, "--vault")
    [first] = snapshots()
    Path("source/large").unlink()
    taes(*BACK_UP, "--vault", "--delete")
    old = ("--at", first["id"], "--only", "large", "-o", "-")
    assert taes("decrypt", "backup", *old, *KEY) == FILES["large"]
    taes("prune", "backup", "--keep-last", "1", *KEY)
    assert len(snapshots()) == 1
    assert sum(map(len, read_tree("backup").values())) < len(FILES["large"]) / 10
    taes("verify", "backup", "--against", "source", *KEY)


def test_damage_is_found_and_repaired(taes):
    taes(*BACK_UP, "--vault")
    for name, contents in read_tree("backup").items():
        if len(contents) > 100_000 or name.endswith(".spare"):
            Path("backup", name).write_bytes(contents[:-99] + bytes(99))
    taes.fails("verify", "backup", *KEY)
    taes(*BACK_UP, "--vault", "--repair")
    taes(*RESTORE)
    assert read_tree("restored") == FILES


def test_a_vault_that_has_gone_back_is_noticed(taes):
    taes(*BACK_UP, "--vault")
    shutil.copytree("backup", "earlier")
    make_tree("source", {"new": b"new"})
    taes(*BACK_UP, "--vault")
    shutil.rmtree("backup")
    os.rename("earlier", "backup")
    assert "lost-history" in taes.fails("verify", "BACKUP", *KEY)


@KINDS
def test_a_second_run_is_refused(taes, linux, kind):
    """The first cannot end while nobody reads the failures that it lists."""
    taes(*BACK_UP, *kind)
    for number in range(1000):
        Path(f"source/{number:0200}?").touch()
    command = [*taes.command, *BACK_UP, *kind]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as first:
        first.stderr.read(1)
        message = taes.fails("encrypt", "source", "-o", "BACKUP", *KEY, *kind)
        first.stderr.read()
    assert "another run of taes" in message


def test_the_next_run_removes_what_a_killed_one_left(taes):
    command = [*taes.command, "encrypt", "-o", "out", *KEY]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as killed:
        wait_until(hidden_files)
        taes("encrypt", "k2", "-o", "beside", *KEY)
        assert hidden_files()
        killed.kill()
        killed.wait()
    taes("encrypt", "k2", "-o", "after", *KEY)
