add_library(clino_core STATIC)
clino_sources(clino_core . pipeline platform platform/${system} reference totals)
target_include_directories(clino_core PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(clino_core PUBLIC Threads::Threads fmt::fmt ${CMAKE_DL_LIBS})
