# A program of your own that uses clino: installed, or fetched with -DCLINO_GIT=URL.
cmake_minimum_required(VERSION 3.25)
project(steep LANGUAGES CXX)

if(CLINO_GIT)
  include(FetchContent)
  FetchContent_Declare(clino GIT_REPOSITORY ${CLINO_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(clino)
else()
  find_package(clino 0.1 REQUIRED)
endif()

add_executable(steep steep.cpp)
target_link_libraries(steep PRIVATE clino::clino)
