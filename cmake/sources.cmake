string(TOLOWER ${CMAKE_SYSTEM_NAME} system) # the folder of the sources that are for this one alone

# clino_precompile(TARGET [HEADER...]): parses these once, with those that nearly every unit has.
# It is for a target with compile options of its own. The rest share clino_headers'.
function(clino_precompile target)
  if(CLINO_UNITY AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    target_precompile_headers(${target} PRIVATE
      <algorithm> <cmath> <deque> <filesystem> <functional> <map> <memory> <mutex> <optional> <set>
      <span> <string> <unordered_map> <variant> <vector> <fmt/format.h> ${ARGN})
  endif()
endfunction()

file(CONFIGURE OUTPUT headers.cpp CONTENT "")
add_library(clino_headers OBJECT ${PROJECT_BINARY_DIR}/headers.cpp)
target_link_libraries(clino_headers PRIVATE fmt::fmt Threads::Threads)
clino_precompile(clino_headers)

# clino_sources(TARGET FOLDER...): the target's sources are the .cpp files of these folders.
#
# Each folder is compiled as one unit, which takes a third of the time: the standard library's
# headers and templates are most of the work for a small file. So a name that is local to a file
# must still be the only one in its folder. scripts/lint checks that each file stands alone too.
function(clino_sources target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${CLINO_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(type ${target} TYPE)
  get_target_property(shared_headers clino_headers PRECOMPILE_HEADERS)
  if(shared_headers AND type STREQUAL STATIC_LIBRARY)
    target_precompile_headers(${target} REUSE_FROM clino_headers)
  endif()
  foreach(folder IN LISTS ARGN)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    string(MAKE_C_IDENTIFIER ${folder} group)
    target_sources(${target} PRIVATE ${sources})
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
