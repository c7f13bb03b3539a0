add_library(clino STATIC 
  answers.cpp clino.cpp describe.cpp job.cpp json.cpp machine.cpp part.cpp request.cpp)
add_library(clino::clino ALIAS clino)
target_include_directories(clino PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(clino PRIVATE CLINO_VERSION="${PROJECT_VERSION}")
target_link_libraries(clino PRIVATE clino_io clino_kernels nlohmann_json::nlohmann_json)
