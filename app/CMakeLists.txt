find_package(CLI11 2 REQUIRED)

add_executable(clino_command)
clino_sources(clino_command .)
set_target_properties(clino_command PROPERTIES OUTPUT_NAME clino)
target_include_directories(clino_command PRIVATE ${PROJECT_SOURCE_DIR})
# A wheel has no place for a shared library that a script could find, and Windows' has only the C
# interface.
if(SKBUILD OR WIN32)
  target_link_libraries(clino_command PRIVATE clino_jobs)
else()
  # The loader looks up some 60,000 symbols, mostly GDAL's, in the order of the libraries. With GDAL
  # first, a small job takes a tenth less time.
  target_link_libraries(clino_command PRIVATE
    -Wl,--push-state,--no-as-needed $<LINK_ONLY:GDAL::GDAL> -Wl,--pop-state clino::clino)
endif()
target_link_libraries(clino_command PRIVATE clino_core CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
# Nothing here runs for long.
target_compile_options(clino_command PRIVATE -O1)
