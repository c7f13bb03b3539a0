find_package(benchmark REQUIRED)

add_library(clino_terrain STATIC ../tests/support/terrain.cpp)
target_link_libraries(clino_terrain PUBLIC clino_core)

add_executable(clino_bench cpu_bench.cpp)
target_link_libraries(clino_bench PRIVATE clino_kernels clino_terrain benchmark::benchmark_main)
if(CLINO_HAS_CUDA)
  target_sources(clino_bench PRIVATE cuda_bench.cpp)
  target_link_libraries(clino_bench PRIVATE CUDA::cudart_static)
endif()

add_executable(clino_bench_dem dem_tool.cpp)
target_link_libraries(clino_bench_dem PRIVATE clino_geo clino_gdal clino_terrain)
