#pragma once

#include "formats/manifest/fields.h"

namespace drover::formats {

// A pod template's labels and annotations.
struct PodMetadata {
  StringMap labels;
  StringMap annotations;
  bool is_indexed = false;
  bool has_coordinator = false;
};

// Converts a container's strings to a task's. Kubernetes' `$(NAME)` is expanded, values that only
// the node knows become `${...}` references, and a literal "${" is escaped so that the node does
// not expand it.
class PodText {
 public:
  explicit PodText(const PodMetadata& metadata);

  // Reads one item of `env`.
  void add_variable(Fields& item);
  [[nodiscard]] StringMap environment() const;
  [[nodiscard]] Strings expand(const Strings& texts, const model::Place& place);
  static std::string literal(std::string_view text);

 private:
  std::string expand(std::string_view text, const model::Place& place);
  [[nodiscard]] std::optional<std::string> variable(std::string_view name) const;
  [[nodiscard]] std::optional<std::string> field(const std::string& path) const;

  const PodMetadata& metadata_;
  // In its values, a null character stands for the "${" of a reference.
  StringMap variables_;

  std::size_t expanded_ = 0;
};

}  // namespace drover::formats
