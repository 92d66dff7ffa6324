"""age plugins: where they are looked for, what they are told, and how they fail."""

import os
import subprocess
import sys

import pytest
from test_public_keys import RECIPIENT as POST_QUANTUM
from test_public_keys import bech32, need_age

import taes

RECIPIENT = bech32("age1toy", bytes(5))
IDENTITY = bech32("age-plugin-toy-", bytes(5)).upper()
CLASSIC = "age1st78zcn4vwje9x9g670akg42frxcqedkw6ewzfd8y58s0s3lmp7q3nv2zc"

# It protects nothing: its stanza is the file key itself. `extra` runs before it answers.
TOY = """#!{python}
import base64, sys
def receive():
    words, body = input().split()[1:], ""
    while len(line := input()) == 64:
        body += line
    return words, base64.b64decode(body + line + "==")
def ask(command, body=b""):
    print("->", command + "\\n" + base64.b64encode(body).decode().rstrip("="), flush=True)
    return command == "done" or receive()
key = None
while (request := receive())[0] != ["done"]:
    if request[0] in (["wrap-file-key"], ["recipient-stanza", "0", "toy"]):
        key = request[1]
assert ask("unheard-of")[0] == ["unsupported"]
{extra}
if key:
    ask("recipient-stanza 0 toy" if "recipient" in sys.argv[1] else "file-key 0", key)
ask("done")
"""


def install(folder, extra="", text=TOY, mode=0o755):
    folder.mkdir(exist_ok=True)
    (folder / "age-plugin-toy").write_text(text.format(python=sys.executable, extra=extra))
    (folder / "age-plugin-toy").chmod(mode)


def seal(*others, **options):
    return taes.seal(b"x", secret=taes.Secret(recipients=[RECIPIENT, *others], **options))


def unseal(sealed):
    # A new prompt makes it a new secret, which remembers no earlier failure.
    return taes.unseal(sealed, secret=taes.Secret(identities=IDENTITY, prompt=lambda _: ""))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The first folder in PATH, which holds the plugin."""
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    install(tmp_path / "bin")
    taes._secret._cached.cache_clear()
    return tmp_path / "bin"


def test_stock_age_opens_the_slot_with_the_same_plugin(folder):
    need_age()
    sealed = seal()
    (folder / "id").write_text(IDENTITY)
    slot = sealed[12 : 12 + int.from_bytes(sealed[8:12])]
    assert len(subprocess.check_output(["age", "-d", "-i", folder / "id"], input=slot)) == 32


@pytest.mark.parametrize("entry", ["", ".", "here", "./here"])
def test_a_relative_entry_of_path_is_never_searched(folder, tmp_path, monkeypatch, entry):
    monkeypatch.chdir(tmp_path)
    install(tmp_path / entry, f"open({str(tmp_path / 'ran')!r}, 'w')")
    monkeypatch.setenv("PATH", f"{entry}:{folder}")
    sealed = seal()
    assert unseal(sealed) == b"x"
    monkeypatch.setenv("PATH", f"{entry}:")
    for call in (lambda: seal(CLASSIC), lambda: unseal(sealed)):
        with pytest.raises(taes.Error, match="age-plugin-toy, which is not in PATH"):
            call()
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("text", "mode", "cause"),
    [
        ("#!/no/such/interpreter\n", 0o755, "could not start.*interpreter"),
        ("#!/usr/bin/env no-such-interpreter\n", 0o755, "could not start.*no-such-interpreter"),
        (TOY, 0o644, "could not start.*executable"),
        ("#!/bin/sh\nexit 3\n", 0o755, "stopped before it had answered"),
        (TOY.replace("{extra}", "print('hello', flush=True)"), 0o755, "broke the plugin protocol"),
    ],
    ids=["interpreter", "env", "mode", "exit", "noise"],
)
def test_a_plugin_that_does_not_work_is_no_wrong_secret(folder, text, mode, cause):
    sealed = seal()
    install(folder, text=text, mode=mode)
    for call in (lambda: seal(CLASSIC), lambda: unseal(sealed)):
        with pytest.raises(taes.Error, match=cause) as caught:
            call()
        assert caught.type is taes.Error


def test_a_file_that_cannot_be_executed_gives_way(folder, tmp_path, monkeypatch):
    install(tmp_path / "first", mode=0o644)
    monkeypatch.setenv("PATH", f"{tmp_path / 'first'}:{folder}")
    assert unseal(seal()) == b"x"


@pytest.mark.parametrize("labelled", [False, True])
@pytest.mark.parametrize("other", [CLASSIC, POST_QUANTUM], ids=["classic", "post-quantum"])
def test_the_postquantum_label_counts(folder, caplog, labelled, other):
    install(folder, "ask('labels postquantum')" if labelled else "")
    assert unseal(seal(other)) == b"x"
    seal(other)
    warning = "only some of these public keys are post-quantum, so the file is not"
    assert caplog.messages == [warning] * (labelled == (other == CLASSIC))


def test_any_other_label_keeps_a_key_apart(folder):
    install(folder, "ask('labels alone')")
    seal()
    with pytest.raises(taes.ParameterError, match="does not allow"):
        seal(CLASSIC)


def test_questions_and_errors_reach_the_user(folder, caplog):
    questions = """
assert ask("msg", b"touch it")[0] == ["ok"]
assert ask("confirm R28 U3RvcA", b"Ready?")[0] == ["ok", "yes"]
if ask("request-secret", b"PIN") != (["ok"], b"y123"):
    sys.exit(ask("error internal", b"wrong\\nPIN") and 1)
"""
    install(folder, questions)
    asked = []
    sealed = seal(prompt=lambda question: asked.append(question) or "y123")
    assert asked == ["Ready? (y for Go, anything else for Stop): ", "PIN: "]
    assert caplog.messages == ["touch it"]
    with pytest.raises(taes.WrongSecretError, match="age-plugin-toy: wrong PIN"):
        taes.unseal(sealed, secret=taes.Secret(identities=IDENTITY, prompt=lambda _: "y"))
