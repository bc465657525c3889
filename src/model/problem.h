#pragma once

#include <fmt/core.h>

#include <string>
#include <vector>

#include "base/text.h"

namespace drover::model {

// A mistake in a job, and the way to it in the job file's own terms, such as
// {`group "web"`, `task "api"`, `template 2`, `destination`}.
struct Problem {
  Strings path;
  std::string message;

  [[nodiscard]] std::string text() const;
};
using Problems = std::vector<Problem>;

// Steps of a path, for blocks with a label and for blocks that repeat without one.
std::string labelled_step(std::string_view type, std::string_view label);
std::string numbered_step(std::string_view type, std::size_t index);
// For an item of a manifest's list: "[0]".
std::string index_step(std::size_t index);

// A place in a job at which problems can be noted.
class Place {
 public:
  static constexpr std::size_t kMaxProblems = 100;

  explicit Place(Problems& problems) : problems_(&problems) {}

  [[nodiscard]] Place at(std::string step) const;
  void report(std::string message) const;
  [[nodiscard]] bool is_full() const { return problems_->size() >= kMaxProblems; }

  // Notes a problem at `key`, unless `holds`.
  template <class... Args>
  void require(bool holds, std::string_view key, fmt::format_string<Args...> format,
               Args&&... args) const {
    if (!holds) at(std::string(key)).report(fmt::format(format, std::forward<Args>(args)...));
  }

 private:
  Problems* problems_;
  Strings path_;
};

// Nomad's form for several messages: "2 errors occurred:", then one starred line each.
std::string summarize(const Problems& problems);
std::string summarize_warnings(const Strings& warnings);

}  // namespace drover::model
