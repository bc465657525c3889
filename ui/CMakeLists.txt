# Builds the page, and makes a library of its files.
find_program(NODE node REQUIRED)
find_program(NPM npm REQUIRED)

set(installed ${CMAKE_CURRENT_SOURCE_DIR}/node_modules/.package-lock.json)
add_custom_command(OUTPUT ${installed} DEPENDS package-lock.json
                   COMMAND ${NPM} ci --ignore-scripts --no-audit --no-fund
                   WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})

file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS src/*)
add_custom_command(OUTPUT page_files.cpp DEPENDS ${installed} ${page_sources} build.mjs embed.cmake
                   COMMAND ${CMAKE_COMMAND} -E rm -rf files
                   COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/build.mjs files
                   COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake)
add_library(page STATIC page_files.cpp)
target_link_libraries(page PRIVATE common_settings)
set_target_properties(page PROPERTIES UNITY_BUILD OFF)
