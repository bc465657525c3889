# Makes a target of each folder of src/, and refuses any use of a folder that it must not know.

# The top-level folders that each may use. Those down to `core` are pure.
set(layer_base base)
set(layer_lang base)
set(layer_model base lang)
set(layer_formats base lang model)
set(layer_core base lang model formats core)
set(layer_io base io)
set(layer_agent base lang model formats core io agent)
set(layer_programs base lang model formats core io agent programs)

# folder(TARGET PATH [TOP_ONLY] [EXCEPT SUBFOLDER] [PROGRAM] [USES TARGET...] [LIBRARIES LIB...])
# Its files may include headers of the targets that it uses, and of those that they use.
function(folder target path)
  cmake_parse_arguments(PARSE_ARGV 2 arg "TOP_ONLY;PROGRAM" "EXCEPT" "USES;LIBRARIES")
  set(glob GLOB_RECURSE)
  set(own "${path}/.*")
  if(arg_TOP_ONLY)
    set(glob GLOB)
    set(own "${path}/[^/]*")
  endif()
  file(${glob} files CONFIGURE_DEPENDS ${path}/*.cpp ${path}/*.h)
  if(arg_EXCEPT)
    list(FILTER files EXCLUDE REGEX "/${path}/${arg_EXCEPT}/")
  endif()

  string(REGEX MATCH "^[a-z]+" layer ${path})
  set(visible ${own})
  foreach(used IN LISTS arg_USES)
    get_target_property(its_layer ${used} LAYER)
    if(NOT its_layer IN_LIST layer_${layer})
      message(FATAL_ERROR "${path} cannot use ${used}: nothing in ${layer}/ may know ${its_layer}/")
    endif()
    get_target_property(its_visible ${used} VISIBLE)
    list(APPEND visible ${its_visible})
  endforeach()
  list(REMOVE_DUPLICATES visible)

  list(JOIN visible "|" pattern)
  add_custom_command(OUTPUT ${target}.checked
                     DEPENDS ${files} ${PROJECT_SOURCE_DIR}/cmake/check_includes.cmake
                     COMMAND ${CMAKE_COMMAND} "-DVISIBLE=${pattern}" "-DFILES=${files}"
                             -P ${PROJECT_SOURCE_DIR}/cmake/check_includes.cmake
                     COMMAND ${CMAKE_COMMAND} -E touch ${target}.checked
                     COMMENT "Checking what ${path} includes" VERBATIM)
  add_custom_target(${target}-includes DEPENDS ${target}.checked)

  if(arg_PROGRAM)
    add_executable(${target} ${files})
  else()
    list(FILTER files EXCLUDE REGEX "/main[.]cpp$") # The tests link the rest.
    add_library(${target} STATIC ${files})
  endif()
  add_dependencies(${target} ${target}-includes)
  set_target_properties(${target} PROPERTIES LAYER ${layer} VISIBLE "${visible}" LINKER_LANGUAGE CXX)
  target_link_libraries(${target} PUBLIC common_settings ${arg_USES} ${arg_LIBRARIES})
  if(NOT target STREQUAL base)
    target_precompile_headers(${target} REUSE_FROM base)
  endif()
endfunction()
