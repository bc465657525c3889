#pragma once

#include "formats/job_file.h"
#include "formats/manifest/job_set.h"

namespace drover::formats {

struct SetFile {
  std::vector<model::JobSet> sets;
  Strings warnings;
};

// Takes YAML, JSON or HCL. An error has every mistake, each with its line.
Result<SetFile> read_sets(std::string name, std::string_view text, const SetContext& context);

bool is_hcl_set(std::string_view name, std::string_view text);
// Validates a `jobset` block, and returns the manifest that it stands for.
Result<Json> read_hcl_set(std::string name, std::string_view text, const JobInputs& inputs,
                          const SetContext& context);

}  // namespace drover::formats
