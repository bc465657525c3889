// An allocation's files and logs.
#pragma once

#include "base/json_type.h"

namespace drover::api::types {

JSON_TYPE(FileInfo,
  (std::string, Name),
  (bool, IsDir),
  (std::int64_t, Size),
  (std::string, FileMode),
  (DateText, ModTime),
  (std::string, ContentType));

JSON_TYPE(FileFrame,
  // The data is in base64.
  (std::string, Data),
  (std::string, File),
  (std::int64_t, Offset),
  (Omittable<std::string>, FileEvent));

}  // namespace drover::api::types
