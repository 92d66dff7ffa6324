#!/bin/sh
# Installs the wheel $1, and then this repository's HEAD by its git URL, each into a new environment
# outside the checkout. Each must run the README's Python example and the `taes` command.
set -eu

checkout=$(pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

try() {
    mkdir "$scratch/$1"
    cd "$scratch/$1"
    "${PYTHON:-python3}" -m venv env
    env/bin/pip install --quiet "$2"

    awk '/^```python/ { inside = 1; next } inside && /^```/ { exit } inside' \
        "$checkout/README.md" >example.py
    grep -q 'taes' example.py
    env/bin/python example.py

    echo 'attack at dawn' >plan
    env/bin/taes encrypt plan -o plan.taes --password 'open sesame'
    env/bin/taes decrypt plan.taes --password 'open sesame' | cmp - plan
    env/bin/python -c 'import taes; print(taes.open("plan.taes", "rt", password="open sesame").read(), end="")' |
        cmp - plan
    echo "installed from the $1: ok"
}

try wheel "$checkout/$1"
"$checkout/tests/warm-build.sh" "$scratch/build"
export CARGO_TARGET_DIR="$scratch/build" MATURIN_PEP517_ARGS="--config $scratch/build/quick.toml"
try git-url "git+file://$checkout"
