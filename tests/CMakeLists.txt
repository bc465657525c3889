find_package(GTest REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(unit-tests ${sources})
target_include_directories(unit-tests PRIVATE .)
target_compile_definitions(unit-tests PRIVATE TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(unit-tests PRIVATE cli GTest::gmock GTest::gtest_main)
