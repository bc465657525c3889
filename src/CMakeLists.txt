include(${PROJECT_SOURCE_DIR}/cmake/layers.cmake)

# scripts/mutants replaces these one at a time, so each must be an object of its own.
file(GLOB mutants CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/mutants/*.patch)
foreach(mutant IN LISTS mutants)
  file(STRINGS ${mutant} header REGEX "^[+]+ b/src/")
  string(REPLACE "+++ b/src/" "" source ${header})
  set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endforeach()

folder(base base LIBRARIES fmt::fmt Boost::json OpenSSL::Crypto cctz re2 utf8proc crypt cjose)
target_precompile_headers(base PRIVATE precompiled.h)
folder(hcl lang/hcl USES base LIBRARIES yaml-cpp mpfr)
folder(gotemplate lang/gotemplate USES base LIBRARIES yaml-cpp mpfr)
folder(model model USES gotemplate)
folder(formats formats USES hcl model)

folder(resources core/resources USES formats)
folder(cluster core/cluster USES resources
       LIBRARIES -l:libabsl_throw_delegate.a -l:libabsl_raw_logging_internal.a)
folder(node core/node USES resources)
folder(hooks core/hooks USES model)
folder(protocol core/protocol USES cluster node hooks)
folder(forecast core/forecast USES cluster)

folder(os io/os USES base )
folder(net io/net USES os LIBRARIES Boost::url OpenSSL::SSL Threads::Threads nghttp2)
folder(store io/store USES net LIBRARIES SQLite::SQLite3 z zstd)
folder(netlink io/netlink USES os LIBRARIES mnl)

folder(api_types agent/api/types USES formats)
folder(contracts agent/contracts USES model os)
folder(server agent/server USES protocol store)
folder(drivers agent/drivers USES contracts node net)
folder(network agent/network USES netlink node net)
folder(client agent/client USES drivers network protocol store)
add_subdirectory(${PROJECT_SOURCE_DIR}/ui ui)
folder(api agent/api EXCEPT types USES api_types server client forecast LIBRARIES page)
folder(agent agent TOP_ONLY USES api)

folder(cli programs/cli USES api_types net)
set(example ${PROJECT_SOURCE_DIR}/examples/hello.nomad.hcl)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${example}
             programs/cli/examples.txt)
file(READ ${example} example_job)
file(READ programs/cli/examples.txt command_examples)
configure_file(programs/cli/embedded.h.in generated/embedded.h @ONLY)
target_include_directories(cli PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/generated)

folder(commands programs/drover USES cli agent)
folder(cloud programs/cloud USES net LIBRARIES CURL::libcurl pugixml)
folder(hook_shell programs/lifecycle/cloud USES api_types cloud protocol store)
folder(drover-lifecycle programs/lifecycle TOP_ONLY PROGRAM USES hook_shell cli)
folder(drover-fetch programs/fetch PROGRAM USES cloud contracts
       LIBRARIES CURL::libcurl LibArchive::LibArchive Threads::Threads)
folder(sim programs/sim USES protocol forecast cli)

add_executable(drover programs/drover/main.cpp)
target_link_libraries(drover PRIVATE commands)
if(NOT DROVER_SANITIZE)
  # The C library's allocator takes a sixth of a busy server's time.
  target_link_libraries(drover PRIVATE mimalloc)
endif()
add_dependencies(drover drover-shim drover-join drover-fetch drover-lifecycle)

add_library(sim_main OBJECT programs/sim/main.cpp)
target_link_libraries(sim_main PUBLIC sim)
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
file(GLOB shim_sources CONFIGURE_DEPENDS programs/shim/*.cpp)
add_executable(drover-shim ${shim_sources} io/os/cgroup.cpp io/os/dial.cpp io/os/processes.cpp)
target_link_libraries(drover-shim PRIVATE common_settings)
if(NOT DROVER_SANITIZE)
  target_link_options(drover-shim PRIVATE -static -Wl,--gc-sections)
endif()

# It runs inside other people's images, so it is always static, and never has sanitizers.
add_executable(drover-join programs/join/main.cpp)
target_link_options(drover-join PRIVATE -static -Wl,--gc-sections)
