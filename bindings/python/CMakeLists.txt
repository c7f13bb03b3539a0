find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_native STABLE_ABI NB_STATIC NB_SUPPRESS_WARNINGS
  arrays.cpp native.cpp terrain.cpp interpreter.cpp)
get_target_property(nanobind_library _native LINK_LIBRARIES)
list(FILTER nanobind_library INCLUDE REGEX ^nanobind)
target_compile_options(${nanobind_library} PRIVATE -w) # not ours to mend
target_link_libraries(_native PRIVATE clino_jobs)
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)

set(CLINO_PYTHON_FOLDER "" CACHE PATH "A site-packages folder, for cmake --install to put the module in")
if(CLINO_PYTHON_FOLDER)
  install(DIRECTORY clino DESTINATION ${CLINO_PYTHON_FOLDER} PATTERN __pycache__ EXCLUDE)
  install(TARGETS _native clino_drawing DESTINATION ${CLINO_PYTHON_FOLDER}/clino)
endif()

if(NOT SKBUILD)
  # A package to import from the build folder, for the tests.
  set(package ${PROJECT_BINARY_DIR}/python/clino)
  set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
  add_custom_command(TARGET _native POST_BUILD COMMAND ${CMAKE_COMMAND} -E create_symlink
    $<TARGET_FILE:clino_drawing> ${package}/$<TARGET_FILE_NAME:clino_drawing>)
  file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} clino/*.py)
  foreach(module IN LISTS modules)
    configure_file(${module} ${PROJECT_BINARY_DIR}/python/${module} COPYONLY)
  endforeach()
endif()
