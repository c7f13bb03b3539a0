add_library(clino_kernels STATIC
  catalogue.cpp codecs/decoding.cpp cpu/backend.cpp cpu/conditions.cpp cpu/fits.cpp
  cpu/least_squares_rows.cpp cpu/range_rows.cpp cpu/rays.cpp cpu/stencil.cpp
  cpu/tally.cpp ray_tables.cpp weighted_totals/gathering.cpp)
target_link_libraries(clino_kernels PUBLIC clino_core PRIVATE PkgConfig::Highway)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  if(CLINO_SANITIZE)
    # Without these, the instrumented loops take a quarter of an hour to compile.
    set(stencil_options
      -Og -fno-sanitize-address-use-after-scope --param=asan-instrumentation-with-call-threshold=0)
  else()
    # GCC interleaves the loop's independent vectors only when asked, and it is worth a third.
    set(stencil_options -fschedule-insns -fsched-pressure)
  endif()
  set_source_files_properties(cpu/stencil.cpp PROPERTIES COMPILE_OPTIONS "${stencil_options}")
  if(CLINO_SANITIZE)
    set_source_files_properties(cpu/rays.cpp PROPERTIES COMPILE_OPTIONS "${stencil_options}")
  endif()
endif()

if(CLINO_HAS_CUDA)
  target_sources(clino_kernels PRIVATE
    cuda/backend.cpp cuda/device_codecs.cpp cuda/executor.cpp cuda/on_device.cpp
    cuda/batch.cu cuda/cellwise.cu cuda/least_squares.cu cuda/range.cu cuda/rays.cu
    cuda/stencil.cu cuda/tally.cu cuda/teams.cu cuda/totalled.cu)
  # The static runtime looks for the driver only when asked, so one binary runs with or without.
  target_link_libraries(clino_kernels PRIVATE CUDA::cudart_static)
else()
  target_sources(clino_kernels PRIVATE cuda/absent.cpp)
endif()
