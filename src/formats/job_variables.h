#pragma once

#include <deque>

#include "formats/job_file.h"
#include "lang/hcl/evaluate.h"

namespace drover::formats {

// Defines `var` and `local` in `scope`, from a job file's top-level blocks and the user's inputs.
// Throws hcl::Diagnostic, or hcl::BadValue for an input that has no place in a file.
class JobVariables {
 public:
  void define(const hcl::Body& file, const JobInputs& inputs, hcl::Scope& scope);

 private:
  struct Variable {
    hcl::Range range;
    const hcl::Body* body = nullptr;
    std::optional<hcl::Value> value;
  };

  void declare(const std::string& name, Variable variable);
  void declare_all(const hcl::Body& file, const hcl::Scope& constants);
  void assign_text(const std::string& name, const std::string& text, const hcl::Scope& constants);
  void assign_inputs(const JobInputs& inputs, const hcl::Scope& constants);

  std::map<std::string, Variable, std::less<>> variables_;
  std::deque<hcl::Source> sources_;  // Diagnostics point into these.
};

}  // namespace drover::formats
