# Shared with the benchmarks.
add_library(clino_terrain STATIC terrain.cpp)
target_link_libraries(clino_terrain PUBLIC clino_core)
