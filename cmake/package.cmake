# What `cmake --install` and CPack give: the command, the library, its headers and its CMake package.

include(CMakePackageConfigHelpers)

file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(clino_command PROPERTIES INSTALL_RPATH $ORIGIN/${to_libraries})

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/clino)
install(TARGETS clino_command)
install(TARGETS clino EXPORT clino)
install(TARGETS clino_drawing DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(DIRECTORY include/clino TYPE INCLUDE)
if(PROJECT_IS_TOP_LEVEL AND NOT CLINO_SANITIZE)
  clino_install_shell_files(${CMAKE_INSTALL_DATAROOTDIR})
endif()
install(FILES LICENSE README.md TYPE DOC)
install(EXPORT clino NAMESPACE clino:: FILE clino-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(clino-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/clino-config-version.cmake DESTINATION ${package_folder})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The clino authors")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  include(CPack)
endif()
