add_library(clino_jobs OBJECT)
clino_sources(clino_jobs . arrays gdaldem options tiles)
target_compile_definitions(clino_jobs PRIVATE CLINO_VERSION="${PROJECT_VERSION}")
target_link_libraries(clino_jobs PUBLIC clino_io clino_kernels PRIVATE nlohmann_json::nlohmann_json)
# Only the conversion of arrays runs for long.
target_compile_options(clino_jobs PRIVATE -O1)
clino_precompile(clino_jobs)
if(NOT CLINO_SANITIZE)
  set_source_files_properties(arrays/array_source.cpp PROPERTIES
    COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)
endif()

# Shared, so that its users need none of its dependencies' packages. It exports the public headers'
# names and no others.
add_library(clino SHARED)
add_library(clino::clino ALIAS clino)
# The soname's number rises whenever a public struct or function changes, so that a program that
# was compiled against the old ones does not load. tests/abi.cmake sees to it.
set_target_properties(clino PROPERTIES SOVERSION 2)
target_compile_features(clino INTERFACE cxx_std_20)
target_include_directories(clino PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(clino PRIVATE $<BUILD_INTERFACE:clino_jobs>)
target_link_options(clino PRIVATE LINKER:--exclude-libs,ALL)
