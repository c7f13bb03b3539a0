# For rattler-build; scripts/conda-package runs it. The package has the command, the Python module,
# the library with its headers for C and C++, and the GDAL driver.
context:
  version: ${{ env.get("CLINO_VERSION") }}

package:
  name: clino
  version: ${{ version }}

source:
  path: ../..

build:
  number: 0
  script:
    file: build.sh
    env:
      CLINO_GPUS: ${{ env.get("CLINO_GPUS") }}

requirements:
  build:
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - cmake
    - cuda-nvcc 13.0.*
    - ninja
    - pkg-config
  host:
    - cli11
    - cuda-cudart-static 13.0.*
    - fmt
    - icu
    - libdeflate
    - libgdal-core
    - libgdal-netcdf # so that the GDAL is one that has it
    - libhwy
    - libopencv * headless*
    - libtiff
    - nanobind
    - nlohmann_json
    - python
    - sqlite >=3.45 # PROJ takes any, and an old one would overwrite libsqlite
    - zstd
  run:
    - libgdal-hdf5
    - libgdal-netcdf
    - numpy >=1.24
    - python
    - sqlite >=3.45
  ignore_run_exports:
    from_package: # CUDA's runtime is linked in, and needs only the driver
      - cuda-cudart-static
      - cuda-nvcc

tests:
  - package_contents:
      bin: [clino]
      include: [clino/clino.hpp, clino.h]
      files: [lib/pkgconfig/clino.pc, share/man/man1/clino.1, share/bash-completion/completions/clino]
  - script:
      - clino slope data/jacksboro.tif slope.nc --check --preview slope.png
      - gdalinfo -stats CLINO:slope:data/cone.tif
      - python -c "import clino; assert clino.slope([[0, 1, 2]], 1)[0, 1] == 45"
      - python -c "import clino; clino.stats('data/cone.tif', preview='cone.png')"
    files:
      source: [data/]

about:
  summary: Slope, aspect and hillshade from DEMs, on the CPU or a GPU
  license: MIT
  license_file: LICENSE
