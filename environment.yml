# What clino needs to build and test, without root. Tests that need zsh, fish or groff are skipped. nvcc, if on PATH, adds CUDA.
name: clino
channels:
  - conda-forge
dependencies:
  - benchmark
  - cli11
  - cmake
  - cxx-compiler
  - fmt
  - gmock
  - gtest
  - icu
  - libdeflate
  - libgdal-core=3.13
  - libhwy
  - libopencv
  - libtiff
  - ninja
  - nlohmann_json
  - pkg-config
  - python
  - zstd
