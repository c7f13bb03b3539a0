# The C libraries that the zip carries, as conda-forge builds them for Windows.
channels:
  - conda-forge
dependencies:
  - expat
  - lerc
  - libcurl<8.19 # later builds bring all of ICU's data
  - libdeflate
  - libjpeg-turbo
  - liblzma-devel
  - libpng
  - libsqlite
  - libtiff>=4.7
  - libwebp-base
  - lz4-c
  - openjpeg
  - openssl
  - zlib
  - zstd
