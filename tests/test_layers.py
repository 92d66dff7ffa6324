"""Negative controls for layers.py: each rule fails where it should, and only there."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().with_name("layers.py")


def check(files):
    """The lines that the script prints for a folder named taes with these files."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "taes")
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        run = subprocess.run([sys.executable, SCRIPT, "."], cwd=folder, capture_output=True)
    assert run.stderr == b"", run.stderr.decode()
    assert run.returncode == (1 if run.stdout else 0)
    return run.stdout.decode().splitlines()


def crate(package, lib="", manifest="", **modules):
    files = {f"src/{name}.rs": text for name, text in modules.items()}
    files["src/lib.rs"] = "".join(f"mod {name}; " for name in modules) + lib
    return check({"Cargo.toml": f'[package]\nname = "{package}"\n{manifest}', **files})


class Circles(unittest.TestCase):
    def circle(self, b, lib=""):
        return crate("any", lib, a="use crate::b::B;\npub struct A;", b=f"pub struct B;\n{b}")

    def test_every_way_to_name_a_sibling(self):
        for b, lib in [
            ("use crate::a::A;", ""),
            ("use super::{a::{self as other}, Own};", "struct Own;"),
            ("use crate::a::*;", ""),
            ("fn f(_: &'static crate::a::A) {}", ""),
            ("fn f() { g('\"', 0..super::a::N, '\"') }", ""),
            ("const C: u8 = crate::a::N;", ""),
            ("macro_rules! m { () => { $crate::a::A } }", ""),
            ("fn f() { crate::m!() }", "use a::m;"),
            ("use crate::A;", "pub use a::A;"),
            ("use crate::Renamed;", "use self::a::A as Renamed;"),
            ("use crate::A;", "pub use a::*;"),
            ("use super::*; fn f(_: A) {}", "use a::A;"),
            ("use super::*; fn f(_: a::A) {}", ""),
            ("mod inner { use super::super::a::A; }", ""),
            ('#[cfg(any(test, feature = "x"))] use crate::a::A;', ""),
            ("#[cfg(not(test))] use crate::a::A;", ""),
            ("#[cfg(test)] mod tests { fn f() {} } use crate::a::A;", ""),
            ("struct S { #[cfg(test)] x: u8, y: crate::a::A }", ""),
        ]:
            with self.subTest(b):
                expected = [
                    "src/a.rs:1: import circle: a -> b -> a",
                    "src/b.rs:2: import circle: b -> a -> b",
                ]
                self.assertEqual(self.circle(b, lib), expected)

    def test_what_is_no_circle(self):
        for b, lib in [
            ("use crate::Own;", "pub use a::A; struct Own(b::B);"),
            ("use super::*; fn f(a: Own) {}", "use a::A; struct Own;"),
            ("/// [`crate::a::A`]\n/* /* */ crate::a::A */", ""),
            ('const S: [&str; 2] = ["\\" crate::a::A", r#"" crate::a::A"#];', ""),
            ("#[cfg(test)] mod tests { use crate::a::A; }", ""),
            ("#[cfg(all(test, unix))] impl<T, U> X<T, U> for crate::a::A {}", ""),
            ("#[cfg(test)] mod in_a_file_that_is_not_read;", ""),
            ("#[test] fn f() { crate::a::f() }", ""),
            ("use other::a::A;", ""),
        ]:
            with self.subTest(b):
                self.assertEqual(self.circle(b, lib), [])

    def test_a_long_circle_deep_in_a_program(self):
        files = {
            "Cargo.toml": '[package]\nname = "any"',
            "src/bin/tool/main.rs": "mod top;",
            "src/bin/tool/top.rs": 'mod a; mod b; #[path = "elsewhere.rs"] mod c; use c::C;',
            "src/bin/tool/top/a/mod.rs": "mod leaf;",
            "src/bin/tool/top/a/leaf.rs": "use crate::top::b::B;",
            "src/bin/tool/top/b.rs": "use super::C;",
            "src/bin/tool/elsewhere.rs": "use super::a;",
        }
        found = check(files)
        self.assertEqual(len(found), 3)
        circle = "top::a -> top::b -> top::c -> top::a"
        self.assertIn(f"src/bin/tool/top/a/leaf.rs:1: import circle: {circle}", found)

    def test_python(self):
        files = {"__init__.py": "from .a import A", "a.py": "from .sub import b"}
        files |= {"sub/__init__.py": "", "c.py": ""}
        self.assertEqual(check({**files, "sub/b.py": "from .. import c\nimport a"}), [])
        for b, circle in [
            ("from ..a import A", "taes.a"),
            ("from .. import a", "taes.a"),
            ("def f(): import taes.a", "taes.a"),
            ("from taes import A", "taes -> taes.a"),
        ]:
            with self.subTest(b):
                expected = f"sub/b.py:1: import circle: taes.sub.b -> {circle} -> taes.sub.b"
                self.assertIn(expected, check({**files, "sub/b.py": b}))


class Layers(unittest.TestCase):
    def test_crate_order(self):
        for table, entry, name in [
            ("dependencies", 'taes-terminal = "1"', "taes-terminal"),
            ("build-dependencies", "taes-vault.workspace = true", "taes-vault"),
            ("target.'cfg(unix)'.dependencies", 'c = { package = "taes-ffi" }', "taes-ffi"),
        ]:
            expected = [f"Cargo.toml:4: crate order: taes-file may not depend on {name}"]
            self.assertEqual(crate("taes-file", manifest=f"[{table}]\n{entry}"), expected)
        allowed = '[dependencies]\ntaes = "1"\nhex = "1"\n[dev-dependencies]\ntaes-cli = "1"'
        self.assertEqual(crate("taes-file", manifest=allowed), [])

    def test_the_commands_layers(self):
        found = crate("taes-cli", "use diagnose::Hint;", diagnose="", ui="\nuse crate::Hint;")
        self.assertEqual(found, ["src/ui.rs:2: layers: ui may not use diagnose"])
        lib = "use diagnose::Hint; mod internals { pub use crate::diagnose::X; }"
        self.assertEqual(crate("taes-cli", lib, diagnose="", commands="use crate::Hint;"), [])

    def test_modules_outside_the_table(self):
        found = crate("taes-cli", extra="")
        self.assertEqual(found, ["src/extra.rs:1: layers: extra is not in the table of layers"])
        too_many = "src/lib.rs:1: layers: 15 top-level modules, over 14"
        self.assertIn(too_many, crate("taes-cli", **{f"m{i}": "" for i in range(15)}))

    def test_clap(self):
        found = crate("taes-cli", args="use clap::Args;", job="#[derive(clap::Args)] struct J;")
        self.assertEqual(found, ["src/job.rs:1: layers: job may not use clap"])


class Libraries(unittest.TestCase):
    def test_flags(self):
        text = 'fn f() {\n    g("give --key-file");\n}'
        expected = ["src/formats.rs:2: a library or format names no flag: --key-file"]
        for package in ["taes", "taes-file", "taes-cli"]:
            self.assertEqual(crate(package, formats=text), expected)
        self.assertEqual(crate("taes-cli", commands=text), [])
        self.assertEqual(crate("taes", a='// --key\nconst A: &str = "-----begin --- x";'), [])

    def test_printing(self):
        for text, printer in [
            ('fn f() { println!("x") }', "println!"),
            ('use other::*; fn f() { println!("x") }', "println!"),
            ("use other::*; fn f() { std::io::stdout(); }", "std::io::stdout"),
            ('fn f() { std::eprint!("x") }', "std::eprint!"),
            ("use std::io; fn f() { io::stderr(); }", "std::io::stderr"),
            ("use std::io::{Write, stdout};", "std::io::stdout"),
            ("use taes_terminal::{Error, say};", "taes_terminal::say"),
            ("use taes_terminal::*; fn f() { note(1) }", "taes_terminal::note"),
            ("fn f() { taes_terminal::print_json(1); }", "taes_terminal::print_json"),
        ]:
            with self.subTest(text):
                expected = [f"src/mirror.rs:1: a library prints nothing: {printer}"]
                self.assertEqual(crate("taes-file", mirror=text), expected)
                self.assertEqual(crate("taes-cli", mirror=text), expected)
                self.assertEqual(crate("taes-cli", ui=text), [])
        self.assertEqual(crate("taes", a="fn note() { note(); child.stdout(x); }"), [])


if __name__ == "__main__":
    unittest.main()
