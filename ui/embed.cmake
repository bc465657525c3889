# Turns files/* into page_files.cpp.
file(GLOB paths files/*)
foreach(path IN LISTS paths)
  cmake_path(GET path FILENAME name)
  file(READ ${path} digits HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${digits}")
  string(APPEND entries "{\"${name}\", \"${bytes}\"sv},\n")
endforeach()
file(WRITE page_files.cpp "#include \"agent/api/page_files.h\"
using namespace std::literals;
std::span<const drover::api::PageFile> drover::api::page_files() {
  static constexpr PageFile kFiles[]{${entries}};
  return kFiles;
}
")
