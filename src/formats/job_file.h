#pragma once

#include <memory>

#include "base/json.h"
#include "formats/places.h"
#include "formats/schema.h"
#include "lang/hcl/evaluate.h"

namespace drover::formats {

struct JobInputs {
  StringMap variables;                                              // From -var.
  std::vector<std::pair<std::string, std::string>> variable_files;  // Names and texts.
  StringMap environment;                                            // From NOMAD_VAR_*.
  // Only the command line supplies these. Without them, file() and its kin fail.
  hcl::Functions file_functions;
  hcl::Value::Fields path;  // `path.cwd` and `path.root`.
};

// A job file, read into Nomad's JSON with no defaults applied.
struct JobFile {
  Json job;
  std::unique_ptr<const hcl::Source> source;
  Places places;
};

Result<JobFile> read_hcl_job(std::string name, std::string_view text, const JobInputs& inputs);
// Like read_hcl_job(), for a file whose one block is of type `type` instead of `job`.
Result<JobFile> read_hcl_block(std::string name, std::string_view text, const JobInputs& inputs,
                               const Field& type);
// Takes the API's form, with or without its `{"Job": ...}` wrapper.
Result<JobFile> read_json_job(std::string name, std::string_view text);
// Whether `text` is meant as the API's JSON, not as HCL in either of its syntaxes.
bool is_json_job(std::string_view text);

}  // namespace drover::formats
