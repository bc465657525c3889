find_package(GTest REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(unit-tests ${sources})
target_include_directories(unit-tests PRIVATE .)
target_compile_definitions(unit-tests PRIVATE TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(unit-tests PRIVATE cli cloud sim GTest::gmock GTest::gtest_main)
target_precompile_headers(unit-tests REUSE_FROM base)

add_executable(fuzzer fuzz/fuzzer.cpp)
target_link_libraries(fuzzer PRIVATE api)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
target_precompile_headers(fuzzer REUSE_FROM base)
# Counters cost the other tests little, and spare the fuzzer a build of its own.
foreach(target base hcl gotemplate model formats node hooks protocol api)
  target_compile_options(${target} PRIVATE -fsanitize-coverage=inline-8bit-counters,pc-table)
endforeach()
