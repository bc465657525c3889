# Each folder is one target, and uses only those above it.
function(folder name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC common_settings ${ARGN})
  if(NOT name STREQUAL base)
    target_precompile_headers(${name} REUSE_FROM base)
  endif()
endfunction()

# scripts/mutants replaces these one at a time, so each must be an object of its own.
file(GLOB mutants CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/mutants/*.patch)
foreach(mutant IN LISTS mutants)
  file(STRINGS ${mutant} header REGEX "^[+]+ b/src/")
  string(REPLACE "+++ b/src/" "" source ${header})
  set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endforeach()

folder(base fmt::fmt Boost::json OpenSSL::Crypto cctz re2 utf8proc)
target_precompile_headers(base PRIVATE precompiled.h)
folder(hcl base yaml-cpp mpfr crypt)
folder(gotemplate base yaml-cpp)
folder(model gotemplate)
folder(formats hcl model)

# The cores, which link no I/O library.
folder(cluster model -l:libabsl_throw_delegate.a -l:libabsl_raw_logging_internal.a)
folder(node model)
folder(hooks model)
folder(protocol cluster node hooks)

folder(sim protocol formats)

# The shells.
folder(os base spdlog::spdlog)
folder(net os protocol Boost::url OpenSSL::SSL Threads::Threads)
folder(store net SQLite::SQLite3 z zstd)
folder(server store)
folder(client store formats)
folder(cloud store formats CURL::libcurl pugixml)
add_subdirectory(${PROJECT_SOURCE_DIR}/ui ui)
folder(api server client sim page)
folder(agent api)
folder(cli agent)

set(example ${PROJECT_SOURCE_DIR}/examples/hello.nomad.hcl)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${example} cli/examples.txt)
file(READ ${example} example_job)
file(READ cli/examples.txt command_examples)
configure_file(cli/embedded.h.in generated/embedded.h @ONLY)
target_include_directories(cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

add_executable(drover main.cpp)
target_link_libraries(drover PRIVATE cli)
if(NOT DROVER_SANITIZE)
  # The C library's allocator takes a sixth of a busy server's time.
  target_link_libraries(drover PRIVATE mimalloc)
endif()
add_dependencies(drover drover-shim drover-fetch drover-lifecycle)

file(GLOB lifecycle_sources CONFIGURE_DEPENDS lifecycle/*.cpp)
add_executable(drover-lifecycle ${lifecycle_sources})
target_link_libraries(drover-lifecycle PRIVATE cloud cli)
target_precompile_headers(drover-lifecycle REUSE_FROM base)

file(GLOB fetch_sources CONFIGURE_DEPENDS fetch/*.cpp)
add_executable(drover-fetch ${fetch_sources})
target_link_libraries(drover-fetch PRIVATE model os CURL::libcurl LibArchive::LibArchive
                                           Threads::Threads)
target_precompile_headers(drover-fetch REUSE_FROM base)

# It takes only the parts of cli/ that read flags, so that it builds without the shells.
add_library(sim_main OBJECT sim_main.cpp cli/command.cpp cli/help.cpp cli/invocation.cpp
                            cli/output.cpp)
target_link_libraries(sim_main PUBLIC sim os)
target_precompile_headers(sim_main REUSE_FROM base)
add_executable(drover-sim)
target_link_libraries(drover-sim PRIVATE sim_main)

# scripts/mutants puts a patched copy of one source file here. Linked first, it stands in for the
# original.
file(TOUCH ${PROJECT_BINARY_DIR}/mutant.cpp)
add_executable(mutant-sim EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/mutant.cpp)
target_link_libraries(mutant-sim PRIVATE sim_main)
target_precompile_headers(mutant-sim REUSE_FROM base)

# There is one shim for each task, so it links only what it needs, and statically: it starts
# faster and takes less memory. The sanitizers' runtime cannot be linked that way.
file(GLOB shim_sources CONFIGURE_DEPENDS shim/*.cpp)
add_executable(drover-shim ${shim_sources} os/cgroup.cpp os/dial.cpp os/processes.cpp)
target_link_libraries(drover-shim PRIVATE common_settings)
if(NOT DROVER_SANITIZE)
  target_link_options(drover-shim PRIVATE -static -Wl,--gc-sections)
endif()
