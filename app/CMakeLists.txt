find_package(CLI11 2 REQUIRED)

add_executable(clino_command 
  arguments.cpp main.cpp messages.cpp progress_bar.cpp signals.cpp tables.cpp values.cpp)
set_target_properties(clino_command PROPERTIES OUTPUT_NAME clino)
target_include_directories(clino_command PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(clino_command PRIVATE clino::clino CLI11::CLI11 nlohmann_json::nlohmann_json)
install(TARGETS clino_command)
