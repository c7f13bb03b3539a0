add_library(clino_core STATIC
  checker.cpp class_sink.cpp cores.cpp ledger.cpp pages.cpp parallel.cpp pipeline.cpp plan.cpp
  reference.cpp schedule.cpp slot.cpp standby_backend.cpp tally.cpp text.cpp)
target_include_directories(clino_core PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(clino_core PUBLIC Threads::Threads)
