# Installs the build in a folder outside the checkout, then builds and runs example/ against it,
# and the programs of earlier releases.

execute_process(COMMAND mktemp -d OUTPUT_VARIABLE work OUTPUT_STRIP_TRAILING_WHITESPACE
  COMMAND_ERROR_IS_FATAL ANY)

function(run)
  execute_process(COMMAND ${ARGV} OUTPUT_VARIABLE out ERROR_VARIABLE out RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    file(REMOVE_RECURSE ${work})
    message(FATAL_ERROR "${ARGV}\n${out}")
  endif()
  set(out ${out} PARENT_SCOPE)
endfunction()

file(COPY ${SOURCE}/example DESTINATION ${work})
run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${work}/prefix)
set(preview ${work}/prefix/bin/clino stats ${SOURCE}/data/cone.tif --preview)
run(${preview} ${work}/cone.png)
run(${CMAKE_COMMAND} -S ${work}/example -B ${work}/build -G ${GENERATOR}
  -DCMAKE_PREFIX_PATH=${work}/prefix -DCMAKE_CXX_COMPILER=${COMPILER})
run(${CMAKE_COMMAND} --build ${work}/build)
run(${work}/build/steep ${SOURCE}/data/jacksboro.tif ${work}/classes.tif)

file(GLOB_RECURSE library ${work}/prefix/libclino.so)
cmake_path(GET library PARENT_PATH libraries)
set(ENV{PKG_CONFIG_PATH} ${libraries}/pkgconfig)
run(pkg-config --cflags --libs clino)
separate_arguments(flags UNIX_COMMAND ${out})
run(${COMPILER} -x c -std=c99 -Wall -Wpedantic -Werror ${work}/example/window.c -x none ${flags}
  -Wl,-rpath,${libraries} -o ${work}/window)
run(${work}/window ${SOURCE}/data/esri_example.asc)
if(NOT out STREQUAL "380.0%\n") # Esri's example rises 3.80032 in 1
  message(FATAL_ERROR "The example in C printed: ${out}")
endif()

file(GLOB programs ${SOURCE}/tests/released/*/program.cpp)
foreach(program IN LISTS programs)
  run(${COMPILER} -std=c++20 ${program} -I${work}/prefix/include ${library} -Wl,-rpath,${libraries}
    -o ${work}/released)
  file(REMOVE_RECURSE ${work}/made)
  file(MAKE_DIRECTORY ${work}/made)
  run(${work}/released ${SOURCE}/data/jacksboro.tif ${work}/made)
endforeach()

# Only a preview needs the drawing module.
file(GLOB_RECURSE module ${work}/prefix/libclino-drawing-*)
file(REMOVE ${module})
execute_process(COMMAND ${preview} ${work}/none.png ERROR_VARIABLE refusal)
run(${work}/build/steep ${SOURCE}/data/jacksboro.tif ${work}/again.tif)

file(REMOVE_RECURSE ${work})
if(NOT refusal MATCHES "Cannot load the part of clino that draws previews")
  message(FATAL_ERROR "Without the drawing module, the command said: ${refusal}")
endif()
if(NOT out MATCHES "75\\.2577 degrees") # Esri publishes 75.25762; exactly, it is 75.25766
  message(FATAL_ERROR "The example printed: ${out}")
endif()
