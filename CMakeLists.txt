cmake_minimum_required(VERSION 3.25)
project(drover VERSION 0.1.0 LANGUAGES CXX)

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang" OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 19)
  # g++ 12, Debian 12's default, silently miscompiles temporaries in co_await expressions.
  message(FATAL_ERROR "Drover needs Clang 19 or newer. Run scripts/build, or use a CMake preset.")
endif()

option(DROVER_TESTS "Build the tests" OFF)
option(DROVER_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# Neighbouring files share most of their headers, so compiling them as one saves over half the time.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile several files as one")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 8 CACHE STRING "How many")
set(Boost_USE_STATIC_LIBS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_compile_options(-Wall -Wextra -Wshadow -Wimplicit-fallthrough -Werror
                    -Wno-missing-designated-field-initializers
                    -fno-omit-frame-pointer # For profiles.
                    "SHELL:-Xclang -fno-pch-timestamp") # Or ccache could not keep what uses one.
add_link_options(-Wl,-z,relro,-z,now)

find_package(Boost 1.81 REQUIRED COMPONENTS json url)
find_package(CURL REQUIRED)
find_package(fmt REQUIRED)
find_package(LibArchive REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)

add_library(common_settings INTERFACE)
target_include_directories(common_settings INTERFACE src)
target_compile_definitions(common_settings INTERFACE _GLIBCXX_ASSERTIONS
                           DROVER_VERSION="${PROJECT_VERSION}"
                           DROVER_NOMAD_VERSION="1.11.3") # The interface that it offers.
if(DROVER_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(common_settings INTERFACE ${sanitizers})
  # The tests start drover thousands of times, and its checks' tables are slow to relocate.
  target_link_options(common_settings INTERFACE ${sanitizers} -no-pie)
endif()

add_subdirectory(src)
add_subdirectory(packaging)
if(DROVER_TESTS)
  add_subdirectory(tests)
endif()
