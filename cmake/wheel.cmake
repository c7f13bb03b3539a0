# What pip installs: the module, the command, and the part that draws previews.

set_target_properties(clino PROPERTIES EXCLUDE_FROM_ALL ON)
install(TARGETS _native clino_drawing DESTINATION clino)
clino_install_shell_files(${SKBUILD_DATA_DIR}/share)

if(CLINO_SELF_CONTAINED)
  # The command must lie at a known place from the libraries that the wheel carries, and only the
  # package's own folder does.
  install(TARGETS clino_command DESTINATION clino)
  add_executable(clino_launcher packaging/wheel/launcher.cpp)
  target_compile_definitions(clino_launcher PRIVATE CLINO_VERSION="${PROJECT_VERSION}")
  set_target_properties(clino_launcher PROPERTIES SKIP_BUILD_RPATH ON)
  install(PROGRAMS $<TARGET_FILE:clino_launcher> RENAME clino DESTINATION ${SKBUILD_SCRIPTS_DIR})
  install(FILES ${CLINO_CERTIFICATES} RENAME cacert.pem DESTINATION clino)
  install(DIRECTORY ${CLINO_GDAL_DATA}/ DESTINATION clino/gdal-data)
else()
  install(TARGETS clino_command DESTINATION ${SKBUILD_SCRIPTS_DIR})
  install(TARGETS clino_drawing DESTINATION ${SKBUILD_DATA_DIR}/lib) # where the command looks
endif()
