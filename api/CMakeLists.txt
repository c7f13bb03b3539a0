add_library(clino_api OBJECT
  answers.cpp array_reader.cpp arrays.cpp clino.cpp describe.cpp job.cpp json.cpp machine.cpp
  part.cpp request.cpp set_option.cpp
  gdaldem/edges.cpp gdaldem/flags.cpp gdaldem/run.cpp
  tiles/folder_job.cpp tiles/pieces.cpp tiles/record.cpp tiles/share.cpp)
target_compile_definitions(clino_api PRIVATE CLINO_VERSION="${PROJECT_VERSION}")
target_link_libraries(clino_api PUBLIC clino_io clino_kernels PRIVATE nlohmann_json::nlohmann_json)

# Shared, so that its users need none of its dependencies' packages. It exports the public headers'
# names and no others.
add_library(clino SHARED)
add_library(clino::clino ALIAS clino)
set_target_properties(clino PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_compile_features(clino INTERFACE cxx_std_20)
target_include_directories(clino PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(clino PRIVATE $<BUILD_INTERFACE:clino_api>)
target_link_options(clino PRIVATE LINKER:--exclude-libs,ALL)
