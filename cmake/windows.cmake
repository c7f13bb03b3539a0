# What goes in the zip for Windows, other than the libraries and licences that scripts/windows adds.

enable_language(RC)
set(recipe ${PROJECT_SOURCE_DIR}/packaging/windows)

# Windows' shells leave * and ? to the program, and CRT_glob.o makes the C library expand them.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=CRT_glob.o
  OUTPUT_VARIABLE wildcards OUTPUT_STRIP_TRAILING_WHITESPACE)
target_link_libraries(clino_command PRIVATE ${wildcards})
add_library(clino_manifest OBJECT ${recipe}/manifest.rc)
set_source_files_properties(${recipe}/manifest.rc PROPERTIES OBJECT_DEPENDS ${recipe}/manifest.xml)
target_link_libraries(clino_command PRIVATE clino_manifest)

# C++ classes cannot pass between compilers, so the DLL exports the functions of clino.h alone.
file(READ include/clino.h header)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/clino.h)
string(REGEX MATCHALL "\n[a-z][^(\n]* clino_[a-z_]+[(]" functions "${header}")
list(TRANSFORM functions REPLACE ".* (clino_[a-z_]+)[(]" "\\1")
list(JOIN functions "\n" functions)
file(CONFIGURE OUTPUT clino.def CONTENT "EXPORTS\n${functions}\n")
target_sources(clino PRIVATE ${PROJECT_BINARY_DIR}/clino.def)
set_target_properties(clino PROPERTIES PREFIX "" IMPORT_PREFIX "" IMPORT_SUFFIX .lib)

# Windows looks for a program's libraries in the program's own folder.
set_target_properties(clino_drawing PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
install(TARGETS clino_command clino clino_drawing RUNTIME DESTINATION bin LIBRARY DESTINATION bin
  ARCHIVE DESTINATION lib)
install(DIRECTORY ${CLINO_GDAL_DATA}/ DESTINATION bin/gdal-data)
install(FILES include/clino.h DESTINATION include)
install(FILES LICENSE README.md DESTINATION .)
