find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_native NB_STATIC NB_SUPPRESS_WARNINGS arrays.cpp native.cpp interpreter.cpp)
target_compile_options(nanobind-static PRIVATE -w) # not ours to mend
target_link_libraries(_native PRIVATE clino_api)
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)

if(SKBUILD)
  install(TARGETS _native clino_drawing DESTINATION clino)
  install(TARGETS clino_command DESTINATION ${SKBUILD_SCRIPTS_DIR})
  install(TARGETS clino_drawing DESTINATION ${SKBUILD_DATA_DIR}/lib) # where the command looks
else()
  # A package to import from the build folder, for the tests.
  set(package ${CMAKE_CURRENT_BINARY_DIR}/clino)
  set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
  add_custom_command(TARGET _native POST_BUILD COMMAND ${CMAKE_COMMAND} -E create_symlink
    $<TARGET_FILE:clino_drawing> ${package}/$<TARGET_FILE_NAME:clino_drawing>)
  file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} clino/*.py)
  foreach(module IN LISTS modules)
    configure_file(${module} ${module} COPYONLY)
  endforeach()
endif()
