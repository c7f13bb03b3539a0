# clino_sources(TARGET FOLDER...): the target's sources are the .cpp files of these folders.
#
# Each folder is compiled as one unit, which takes a third of the time: the standard library's
# headers and templates are most of the work for a small file. So a name that is local to a file
# must still be the only one in its folder. scripts/lint checks that each file stands alone too.
function(clino_sources target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${CLINO_UNITY} UNITY_BUILD_MODE GROUP)
  foreach(folder IN LISTS ARGN)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    string(MAKE_C_IDENTIFIER ${folder} group)
    target_sources(${target} PRIVATE ${sources})
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
