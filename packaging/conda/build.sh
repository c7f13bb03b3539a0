#!/usr/bin/env bash
set -euo pipefail

# conda's -O2 comes before CMake's -O3, which wins.
# shellcheck disable=SC2086
cmake -S . -B conda-build -G Ninja ${CMAKE_ARGS} -DCMAKE_INSTALL_PREFIX="$PREFIX" \
  -DCMAKE_INSTALL_LIBDIR=lib -DCLINO_CUDA=ON -DCMAKE_CUDA_ARCHITECTURES="$CLINO_GPUS" \
  -DCLINO_PYTHON=ON -DPython_EXECUTABLE="$PYTHON" -DCLINO_PYTHON_FOLDER="$SP_DIR"
cmake --build conda-build --parallel "$CPU_COUNT"
cmake --install conda-build --strip
