# shellcheck shell=bash disable=SC1090
# Frames docs/python.md: pip install .
python -m venv ~/environment
PATH=~/environment/bin:$PATH
. "$EXAMPLE"
cd ~ || exit
python -c 'import fsspec; print(fsspec.get_filesystem_class("taes").__name__)' | grep SealedFileSystem
