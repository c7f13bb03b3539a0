# A plugin is bound to the GDAL that it was built with, so a wheel has none.
add_library(gdal_CLINO MODULE driver.cpp)
set_target_properties(gdal_CLINO PROPERTIES PREFIX "" INSTALL_RPATH $ORIGIN/..
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/gdalplugins)
target_compile_options(gdal_CLINO PRIVATE -O2)
target_link_libraries(gdal_CLINO PRIVATE clino::clino GDAL::GDAL)
