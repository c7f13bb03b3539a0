# clino_install_shell_files(FOLDER): the man page and shell completion, which the command prints,
# go where man and the shells look under that share/ folder.
function(clino_install_shell_files share)
  set(formats man bash zsh fish)
  set(paths man/man1/clino.1 bash-completion/completions/clino zsh/site-functions/_clino
    fish/vendor_completions.d/clino.fish)
  foreach(format path IN ZIP_LISTS formats paths)
    cmake_path(GET path PARENT_PATH folder)
    set(file ${PROJECT_BINARY_DIR}/share/${path})
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/${folder})
    add_custom_command(OUTPUT ${file} COMMAND clino_command describe ${format} > ${file}
      DEPENDS clino_command)
    list(APPEND files ${file})
    install(FILES ${file} DESTINATION ${share}/${folder})
  endforeach()
  add_custom_target(clino_shell_files ALL DEPENDS ${files})
endfunction()
