#!/bin/sh
# Builds the example with CMake, in a project outside the checkout.
# Usage: cmake.sh OPTION, where the option tells CMake where the library is installed.
set -eu
examples=$(cd "$(dirname "$0")/../examples" && pwd)
project=$(mktemp -d)
trap 'rm -r "$project"' EXIT
cd "$project"
cp "$examples/example.c" .
cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.19)
project(example C)

find_package(taes 0.1...<99 REQUIRED)
set(version "${taes_VERSION}")
set(found_in "${taes_DIR}")
foreach(other 99 "${version}.1" "0.0.1...<${version}")
  find_package(taes ${other} QUIET)
  if(taes_FOUND)
    message(FATAL_ERROR "taes ${version} passed for ${other}")
  endif()
  set(taes_DIR "${found_in}" CACHE PATH "" FORCE)
endforeach()
find_package(taes ${version} EXACT REQUIRED)

add_executable(shared example.c)
target_link_libraries(shared taes::taes)
add_executable(static example.c)
target_link_libraries(static taes::static)
END
cmake -B build --log-level=WARNING "$1" >/dev/null
cmake --build build >/dev/null
for program in shared static; do
    build/$program >output
    diff "$examples/example.txt" output
done
readelf -d build/shared | grep -q 'libtaes\.so\.0'
if readelf -d build/static | grep libtaes; then exit 1; fi
echo "ok cmake"
