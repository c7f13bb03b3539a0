# The wheel's tools, and the C libraries that it carries. scripts/wheel adds the compilers.
channels:
  - conda-forge
dependencies:
  - cli11
  - cmake
  - make
  - ninja
  - nlohmann_json
  - patchelf
  - pip
  - pkg-config
  - python=3.12

  - blosc
  - ca-certificates
  - expat
  - hdf5=1.14.*=nompi*
  - libdeflate
  - libjpeg-turbo
  - liblzma-devel
  - libpng
  - libtiff>=4.7
  - libwebp-base
  - openjpeg
  - openssl
  - sqlite>=3.53
  - zlib
  - zstd
  # Later builds need a newer libstdc++ than manylinux_2_28 promises, or bring an ICU that does.
  - lerc=4.0.0=*_0
  - libcurl<8.19
  - snappy=1.1.9
