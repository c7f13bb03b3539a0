find_package(GTest REQUIRED)
include(GoogleTest)

add_executable(clino_tests
  support/command.cpp support/compute.cpp support/files.cpp
  answers_test.cpp cases_test.cpp command_test.cpp distance_test.cpp far_edges_test.cpp
  gdaldem_test.cpp heights_test.cpp kernel_shapes_test.cpp kernel_values_test.cpp library_test.cpp
  lzw_test.cpp output_test.cpp pipeline_test.cpp plan_test.cpp preview_test.cpp
  product_files_test.cpp products_test.cpp real_dems_test.cpp resume_test.cpp safety_test.cpp
  text_test.cpp tiles_test.cpp totals_test.cpp zones_test.cpp)
target_compile_definitions(clino_tests PRIVATE CLINO_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(clino_tests PRIVATE
  clino_api clino_terrain GDAL::GDAL PkgConfig::Highway
  nlohmann_json::nlohmann_json GTest::gmock GTest::gtest_main clino_opencv)
# The tests' own code gains nothing from heavy optimisation, and builds twice as fast without.
target_compile_options(clino_tests PRIVATE -O1)
add_dependencies(clino_tests clino_command)

if(CLINO_HAS_CUDA)
  target_sources(clino_tests PRIVATE gpu_test.cpp)
  target_compile_definitions(clino_tests PRIVATE CLINO_HAS_CUDA)
  target_link_libraries(clino_tests PRIVATE CUDA::cudart_static)
endif()
if(CLINO_SANITIZE MATCHES "address|thread")
  target_compile_definitions(clino_tests PRIVATE CLINO_SHADOW_MEMORY)
endif()

gtest_discover_tests(clino_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)

if(NOT CLINO_SANITIZE)
  add_test(NAME Package.TheExampleBuildsAgainstAnInstalledClino COMMAND ${CMAKE_COMMAND}
    -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR} -DGENERATOR=${CMAKE_GENERATOR}
    -DCOMPILER=${CMAKE_CXX_COMPILER} -P ${CMAKE_CURRENT_SOURCE_DIR}/installed.cmake)
endif()
