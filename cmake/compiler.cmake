# What every target of the project is compiled with.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden) # the public headers say otherwise for themselves
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# No contraction: the CPU and CUDA must round alike. Floating-point traps are never enabled, and
# saying so lets the compiler vectorise loops that choose between values.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-trapping-math>"
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers>"
  "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;--expt-relaxed-constexpr;--threads=0>")

# In a folder's unit, GCC takes every source file for a header.
add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>")

# A project that fetches clino may have named no build type.
add_compile_options("$<$<CONFIG:>:-O3>")

# The POSIX threads that GDAL uses are linked in, and each thread gets as much stack as on Linux.
if(WIN32)
  add_link_options(-static LINKER:--stack,8388608)
endif()

if(CLINO_SANITIZE)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=${CLINO_SANITIZE};-fno-sanitize-recover=all>")
  # Instrumented, GCC sees uninitialised values inside the standard library.
  add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-maybe-uninitialized>")
  add_link_options(-fsanitize=${CLINO_SANITIZE})
endif()
