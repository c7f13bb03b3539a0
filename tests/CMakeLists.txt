find_package(GTest REQUIRED)
pkg_check_modules(Peers REQUIRED IMPORTED_TARGET libdeflate libzstd)
include(GoogleTest)

add_executable(clino_tests)
clino_sources(clino_tests codecs command input jobs kernels output support support/${system} tiles zones)
target_compile_definitions(clino_tests PRIVATE CLINO_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(clino_tests PRIVATE
  clino_jobs GDAL::GDAL PkgConfig::Highway PkgConfig::Peers
  nlohmann_json::nlohmann_json GTest::gmock GTest::gtest_main clino_opencv)
# The tests' own code gains nothing from heavy optimisation, and builds twice as fast without.
target_compile_options(clino_tests PRIVATE -O1)
clino_precompile(clino_tests <gmock/gmock.h> <random>)
add_dependencies(clino_tests clino_command)

if(WIN32)
  target_link_libraries(clino_tests PRIVATE clino_manifest)
endif()
if(CLINO_HAS_CUDA)
  target_compile_definitions(clino_tests PRIVATE CLINO_HAS_CUDA)
  target_link_libraries(clino_tests PRIVATE CUDA::cudart_static)
endif()
if(CLINO_SANITIZE MATCHES "address|thread")
  target_compile_definitions(clino_tests PRIVATE CLINO_SHADOW_MEMORY)
endif()

gtest_discover_tests(clino_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)

if(NOT CLINO_SANITIZE AND NOT WIN32)
  add_test(NAME Package.TheSonameFollowsThePublicHeaders COMMAND ${CMAKE_COMMAND}
    -DSOURCE=${PROJECT_SOURCE_DIR} -DSOVERSION=$<TARGET_PROPERTY:clino,SOVERSION>
    -P ${CMAKE_CURRENT_SOURCE_DIR}/abi.cmake)
  add_test(NAME Package.TheExampleAndReleasedProgramsRunAgainstAnInstalledClino COMMAND ${CMAKE_COMMAND}
    -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR} -DGENERATOR=${CMAKE_GENERATOR}
    -DCOMPILER=${CMAKE_CXX_COMPILER} -P ${CMAKE_CURRENT_SOURCE_DIR}/installed.cmake)
endif()
