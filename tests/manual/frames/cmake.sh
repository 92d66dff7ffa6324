# shellcheck shell=bash disable=SC1090
# Frames docs/c.md: find_package(taes
mkdir app
cp crates/taes-ffi/examples/example.c app
printf '%s\n' 'cmake_minimum_required(VERSION 3.19)' 'project(app C)' 'add_executable(app example.c)' |
    cat - "$EXAMPLE" >app/CMakeLists.txt
cmake -S app -B app/build -DCMAKE_PREFIX_PATH="$HOME/.local"
cmake --build app/build
app/build/app | cmp - crates/taes-ffi/examples/example.txt
