# Fails when the public headers change, so that nobody forgets the soname. If a struct, an enum or a
# function's arguments changed since the last release, raise SOVERSION in jobs/CMakeLists.txt. If the
# headers only gained something new, leave it. Then put the pair that the failure prints here.
set(recorded "2 d4b742113c1ca293772f8c4cd1c7d76fff0ff3ab")

file(GLOB headers ${SOURCE}/include/clino/*.hpp ${SOURCE}/include/clino.h)
foreach(header IN LISTS headers)
  file(READ ${header} text)
  string(REGEX REPLACE "//[^\n]*|[ \n]" "" text "${text}")
  string(APPEND declarations "${text}")
endforeach()
string(SHA1 digest "${declarations}")
if(NOT recorded STREQUAL "${SOVERSION} ${digest}")
  message(FATAL_ERROR "The soname and the headers are now \"${SOVERSION} ${digest}\"; see tests/abi.cmake.")
endif()
