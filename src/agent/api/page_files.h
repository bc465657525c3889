#pragma once

#include <span>
#include <string_view>

namespace drover::api {

struct PageFile {
  std::string_view name;
  std::string_view bytes;
};

// The files of the web UI, built from ui/. The definition is generated.
std::span<const PageFile> page_files();

}  // namespace drover::api
