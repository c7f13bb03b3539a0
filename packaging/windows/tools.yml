# The programs that build for Windows. They run on Linux.
channels:
  - conda-forge
dependencies:
  - cmake
  - gxx_impl_win-64=15 # for #embed, with which GDAL and PROJ hold their own data
  - make
  - ninja
  - pkg-config
  - python=3.12
  - sqlite # makes PROJ's database
