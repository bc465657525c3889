#pragma once

#include "formats/job_file.h"
#include "model/job.h"
#include "programs/cli/command.h"

namespace drover::cli {

struct LoadedJob {
  formats::JobFile file;
  Json submission;  // The source and its variables, for `job inspect -hcl`.
};

struct SourceFile {
  std::string name;
  std::string text;
  formats::JobInputs inputs;
};

// Both read the file that the first argument names, or standard input for "-".
Result<SourceFile> read_source(const Invocation& invocation);
Result<LoadedJob> load_job(const Invocation& invocation);
// Validates the job locally as the server would, so that each problem can be shown at its line.
Result<model::Job> check_job(const LoadedJob& job);
Flags variable_flags(Flags more);
Flags job_file_flags(Flags more);

// file() and its kin, with relative paths counted from `base`.
hcl::Functions file_functions(const std::string& base);

}  // namespace drover::cli
