# The wheel's compilers, which build for glibc 2.28, and the C libraries that it carries.
channels:
  - conda-forge
dependencies:
  - cli11
  - cmake
  - cuda-cudart-static
  - cuda-nvcc=13.0
  - gxx_linux-64=15 # for #embed, with which GDAL and PROJ hold their own data
  - make
  - ninja
  - nlohmann_json
  - patchelf
  - pip
  - pkg-config
  - python=3.12
  - sysroot_linux-64=2.28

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
  - lerc=4.0.0=h27087fc_0
  - libcurl<8.19
  - snappy=1.1.9
