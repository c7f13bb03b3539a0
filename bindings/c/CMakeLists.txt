# The C interface is part of the shared library, and of nothing that links the engine directly.
add_library(clino_c OBJECT interface.cpp)
target_include_directories(clino_c PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(clino_c PRIVATE CLINO_VERSION="${PROJECT_VERSION}")
target_compile_options(clino_c PRIVATE -O1)
target_link_libraries(clino_c PRIVATE nlohmann_json::nlohmann_json)
target_link_libraries(clino PRIVATE $<BUILD_INTERFACE:clino_c>)
