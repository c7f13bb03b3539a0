# The libraries that the wheel and the Windows zip carry, built from Debian's source archives.
#
# The C++ ones are static, so that none of their names is seen by, or taken from, another GDAL in the same
# process. conda-forge's builds will not do: its GDAL links libraries under the GPL, and all need a
# newer libstdc++ than a wheel may count on, or on Windows another compiler.
cmake_minimum_required(VERSION 3.25)
project(clino_libraries LANGUAGES NONE)
include(ExternalProject)

set(MIRROR "" CACHE STRING "A Debian archive")
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
set(prefix ${CMAKE_INSTALL_PREFIX})

# library(NAME ARCHIVE SHA256 SHA1 [ExternalProject_Add OPTION...])
#
# A mirror drops a version once no release of Debian has it. The snapshot archive keeps every file
# that Debian has published, under its SHA-1. The SHA-256 checks the download from either.
function(library name archive sha256 sha1)
  string(SUBSTRING ${name} 0 1 letter)
  ExternalProject_Add(${name}
    URL ${MIRROR}/pool/main/${letter}/${name}/${name}_${archive} https://snapshot.debian.org/file/${sha1}
    URL_HASH SHA256=${sha256} DOWNLOAD_NO_PROGRESS ON USES_TERMINAL_BUILD ON # one at a time
    CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF
      -DCMAKE_C_FLAGS_RELEASE=-O2\ -DNDEBUG -DCMAKE_CXX_FLAGS_RELEASE=-O2\ -DNDEBUG
      -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DCMAKE_INSTALL_PREFIX=${prefix}
      -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_IGNORE_PREFIX_PATH=/usr -DCMAKE_PREFIX_PATH=${prefix}
    ${ARGN})
endfunction()

library(fmtlib 10.1.1+ds1.orig.tar.gz
  7000f214d2628f04174822f8048c573f1608194408d7931121595a03f1c18a17
  df27a8b59ddf3dc0643a234da46e4cddc15c5365
  CMAKE_ARGS -DFMT_DOC=OFF -DFMT_TEST=OFF)

library(highway 1.3.0.orig.tar.gz
  07b3c1ba2c1096878a85a31a5b9b3757427af963b1141ca904db2f9f4afe0bc2
  90f973e0d573a8ac0548420140cdd182097d6993
  CMAKE_ARGS -DHWY_ENABLE_CONTRIB=OFF -DHWY_ENABLE_EXAMPLES=OFF -DHWY_ENABLE_TESTS=OFF)

if(WIN32)
  # The wheel takes these two from conda-forge.
  library(c-blosc 1.21.5+ds.orig.tar.xz
    c4e616db0dc234e92e79eb07eb51f1940fda251576f17d5e6afe618244a992cb
    9316be455bdf2c48475a7cfbb34a38567e993edd
    CMAKE_ARGS -DCMAKE_POLICY_VERSION_MINIMUM=3.5 -DCMAKE_C_STANDARD=11 -DBUILD_SHARED=ON -DBUILD_STATIC=OFF
      -DBUILD_TESTS=OFF -DBUILD_FUZZERS=OFF -DBUILD_BENCHMARKS=OFF
      -DPREFER_EXTERNAL_LZ4=ON -DPREFER_EXTERNAL_ZLIB=ON -DPREFER_EXTERNAL_ZSTD=ON)
  library(hdf5 1.14.5+repack.orig.tar.gz
    71cdb04c151ef4e8a7f88907adfc4f3b75afd44e96fbd55775e1c9d7c4e7c112
    857ef5e30ba76ff5769f4235bc876e506db55d36
    CMAKE_ARGS -DBUILD_SHARED_LIBS=ON -DBUILD_STATIC_LIBS=OFF -DHDF5_ENABLE_THREADSAFE=ON
      -DALLOW_UNSUPPORTED=ON # netCDF needs the high-level library, and GDAL locks around netCDF
      -DHDF5_BUILD_TOOLS=OFF -DHDF5_BUILD_UTILS=OFF -DHDF5_BUILD_EXAMPLES=OFF
      -DHDF5_ENABLE_SZIP_SUPPORT=OFF -DHDF5_ENABLE_NONSTANDARD_FEATURE_FLOAT16=OFF
      -DHDF5_DISABLE_COMPILER_WARNINGS=ON -DH5_HAVE_VASPRINTF=OFF)
  set(netcdf_needs DEPENDS c-blosc hdf5)

  # For the tests alone.
  library(googletest 1.16.0.orig.tar.gz
    2f54382b5d13d6cd0be2afc524f1e510d37f8ba78c2d439c5bea64ef37e30d01
    578667c35c8db30198468d65bd078f9da89e6450)

  # With only embedded files, PROJ 9.6.0 leaves out the string functions that it needs on Windows.
  # It also lacks a header.
  set(proj_patch PATCH_COMMAND sed -i -e "s/^#if !USE_ONLY_EMBEDDED_RESOURCE_FILES$/#if 1/"
    -e "1i #include <stdint.h>" src/filemanager.cpp)

  # OpenCV's own copies of these are the default on Windows, and Debian has removed them.
  set(opencv_options JASPER JPEG OPENJPEG PNG TIFF WEBP ZLIB)
  list(TRANSFORM opencv_options REPLACE .+ -DBUILD_\\0=OFF)
  list(APPEND opencv_options -DWITH_FFMPEG=OFF -DWITH_DIRECTX=OFF -DOPENCV_DLLVERSION=)

  # ICU asks for a native build, whose tools make its data. No data is made, so empty files will do.
  set(icu_cross --host=x86_64-w64-mingw32 --with-cross-build=<SOURCE_DIR>/source)
  set(icu_make DATASUBDIR= STATIC_PREFIX=) # the libraries get the names that pkg-config gives
  set(icu_patch PATCH_COMMAND touch source/config/icucross.mk source/config/icucross.inc)
endif()

library(netcdf 4.9.3.orig.tar.gz
  990f46d49525d6ab5dc4249f8684c6deeaf54de6fec63a187e9fb382cc0ffdff
  154077e50adc53505a26b83e011ffa50280c6ec9
  ${netcdf_needs}
  CMAKE_ARGS -DBUILD_SHARED_LIBS=ON # it is C, and its static CMake package is broken
    -DNETCDF_BUILD_UTILITIES=OFF -DNETCDF_ENABLE_TESTS=OFF -DNETCDF_ENABLE_EXAMPLES=OFF
    -DNETCDF_ENABLE_DAP=OFF -DNETCDF_ENABLE_BYTERANGE=OFF -DNETCDF_ENABLE_NCZARR=OFF
    -DNETCDF_ENABLE_LIBXML2=OFF -DNETCDF_ENABLE_PLUGINS=OFF)

# With its database inside, PROJ cannot be misled by a PROJ_DATA that is meant for another version.
library(proj 9.6.0.orig.tar.gz
  d8cae521c311c39513193657e75767f7cfbf2f91bd202fcd4a200028d3b57e14
  487b8b528c1b95a8be23b433f057b9cc1f890f9d
  ${proj_patch}
  CMAKE_ARGS -DCMAKE_UNITY_BUILD=ON -DBUILD_APPS=OFF -DEMBED_PROJ_DATA_PATH=OFF
    -DEMBED_RESOURCE_FILES=ON -DUSE_ONLY_EMBEDDED_RESOURCE_FILES=ON)

# Every raster format but PDF and web services, and the vector formats that zones come in.
# ArcInfo grids need AVC.
set(drivers_off DAAS EEDA NGW OGCAPI PDF PLMOSAIC WCS WMS WMTS)
list(TRANSFORM drivers_off REPLACE .+ -DGDAL_ENABLE_DRIVER_\\0=OFF)
set(drivers_on AVC CSV DGN DXF FLATGEOBUF GML GMT GPKG GPX JSONFG KML MVT ODS OPENFILEGDB OSM SQLITE
  TAB VRT XLSX)
list(TRANSFORM drivers_on REPLACE .+ -DOGR_ENABLE_DRIVER_\\0=ON)
set(uses BLOSC CURL DEFLATE EXPAT HDF5 ICONV JPEG LERC LIBLZMA LZ4 NETCDF OPENJPEG OPENSSL PNG SQLITE3
  TIFF WEBP ZLIB ZSTD)
if(WIN32)
  list(REMOVE_ITEM uses ICONV) # GDAL converts text with the code pages of Windows
endif()
list(TRANSFORM uses REPLACE .+ -DGDAL_USE_\\0=ON)
library(gdal 3.13.3+dfsg.orig.tar.xz
  8323ef0d4e3f721d4b66ef9ec5b4ec812e2c17894a5a5389fba18a8193f1e060
  203da5ab033581acd01865d559873a8781fd411f
  DEPENDS netcdf proj
  PATCH_COMMAND touch ogr/data/cubewerx_extra.wkt ogr/data/ecw_cs.wkt # not free, so Debian has neither
  CMAKE_ARGS -DCMAKE_UNITY_BUILD=ON -DBUILD_APPS=OFF -DBUILD_PYTHON_BINDINGS=OFF
    -DBUILD_JAVA_BINDINGS=OFF -DBUILD_CSHARP_BINDINGS=OFF -DENABLE_GNM=OFF
    -DCMAKE_DISABLE_FIND_PACKAGE_Python=ON
    -DGDAL_ENABLE_ALGORITHMS=OFF -DGDAL_AUTOLOAD_PLUGINS=OFF -DGDAL_ENABLE_PLUGINS=OFF
    -DEMBED_RESOURCE_FILES=ON -DUSE_ONLY_EMBEDDED_RESOURCE_FILES=ON
    -DGDAL_OBJECT_LIBRARIES_POSITION_INDEPENDENT_CODE=ON
    -DGDAL_USE_EXTERNAL_LIBS=OFF -DOGR_BUILD_OPTIONAL_DRIVERS=OFF
    ${drivers_off} ${drivers_on} ${uses})

# Only to tell a text's encoding, which needs none of ICU's data.
library(icu 78.3.orig.tar.gz
  3a2e7a47604ba702f345878308e6fefeca612ee895cf4a5f222e7955fabfe0c0
  50cce26aef01eba162284901f202205edec01e17
  ${icu_patch}
  CONFIGURE_COMMAND <SOURCE_DIR>/source/configure --prefix=${prefix} ${icu_cross} --enable-static
    --disable-shared --disable-tools --disable-tests --disable-samples --disable-extras
    --disable-icuio --with-data-packaging=archive CXXFLAGS=-fPIC\ -O1
    CPPFLAGS=-DUCONFIG_NO_FORMATTING\ -DUCONFIG_NO_COLLATION\ -DUCONFIG_NO_TRANSLITERATION
  BUILD_COMMAND make -s -j${cores} ${icu_make} INSTALL_COMMAND make -s install ${icu_make})

library(opencv 4.10.0+dfsg.orig.tar.xz
  4ca619efbad524c550771ab110332fc81293fb720bd03980fe58bc15f9ca3be8
  701f7107994ba7fff0e15c0d1adde9c5ac561981
  CMAKE_ARGS -DBUILD_LIST=core,imgproc -DCPU_DISPATCH= -DBUILD_opencv_apps=OFF -DBUILD_TESTS=OFF
    -DBUILD_PERF_TESTS=OFF -DCV_TRACE=OFF -DWITH_ADE=OFF -DWITH_EIGEN=OFF -DWITH_IPP=OFF
    -DWITH_ITT=OFF -DWITH_JASPER=OFF -DWITH_LAPACK=OFF -DWITH_OPENCL=OFF -DWITH_OPENEXR=OFF
    -DWITH_PROTOBUF=OFF -DWITH_FLATBUFFERS=OFF -DWITH_VA=OFF -DWITH_VA_INTEL=OFF
    ${opencv_options})
