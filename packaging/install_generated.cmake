# Installs the files that depend on the prefix, which `cmake --install --prefix` may change, and
# those that the program `drover` prints.
cmake_policy(VERSION 3.25)

cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX NORMALIZE OUTPUT_VARIABLE prefix)
string(REGEX REPLACE "/$" "" prefix "${prefix}")

function(install_text path text)
  set(file "$ENV{DESTDIR}${prefix}/${path}")
  message(STATUS "Installing: ${file}")
  file(WRITE "${file}" "${text}")
  file(CHMOD "${file}" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
  list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${prefix}/${path}")
  return(PROPAGATE CMAKE_INSTALL_MANIFEST_FILES)
endfunction()

foreach(unit drover.service drover-lifecycle.service)
  file(READ "${CMAKE_CURRENT_LIST_DIR}/systemd/${unit}.in" text)
  string(REPLACE "@prefix@" "${prefix}" text "${text}")
  install_text(lib/systemd/system/${unit} "${text}")
endforeach()

function(install_output path)
  execute_process(COMMAND "${drover}" ${ARGN} OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  install_text(${path} "${text}")
  return(PROPAGATE CMAKE_INSTALL_MANIFEST_FILES)
endfunction()

install_output(share/man/man1/drover.1 man)
install_output(share/bash-completion/completions/drover completion bash)
install_output(share/zsh/site-functions/_drover completion zsh)
