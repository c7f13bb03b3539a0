# Defines clino_opencv: OpenCV's core and imgproc. Debian ships OpenCV's CMake package only with the
# whole of it, which links another GDAL.

find_path(OpenCV_INCLUDE opencv2/imgproc.hpp PATH_SUFFIXES opencv4 opencv5 REQUIRED)
find_library(OpenCV_CORE opencv_core REQUIRED)
find_library(OpenCV_IMGPROC opencv_imgproc REQUIRED)

add_library(clino_opencv INTERFACE)
target_include_directories(clino_opencv SYSTEM INTERFACE ${OpenCV_INCLUDE})
target_link_libraries(clino_opencv INTERFACE ${OpenCV_IMGPROC} ${OpenCV_CORE})
if(WIN32) # OpenCV is static there, and the linker wants even what its unused parts call
  find_package(ZLIB REQUIRED)
  target_link_libraries(clino_opencv INTERFACE ${ZLIB_LIBRARIES} pthread)
endif()
