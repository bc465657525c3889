#include "model/problem.h"

namespace drover::model {

std::string Problem::text() const {
  return path.empty() ? message : fmt::format("{}: {}", join(path, " > "), message);
}

std::string labelled_step(std::string_view type, std::string_view label) {
  return fmt::format("{} {}", type, quote(label));
}

std::string numbered_step(std::string_view type, std::size_t index) {
  return fmt::format("{} {}", type, index + 1);
}

std::string index_step(std::size_t index) { return fmt::format("[{}]", index); }

Place Place::at(std::string step) const {
  Place deeper = *this;
  if (!step.empty()) deeper.path_.push_back(std::move(step));
  return deeper;
}

void Place::report(std::string message) const {
  if (problems_->size() < kMaxProblems) problems_->push_back({path_, std::move(message)});
}

std::string summarize(const Problems& problems) {
  std::string text = fmt::format("{} occurred:", count_of(std::ssize(problems), "error"));
  for (const Problem& problem : problems) text += "\n\t* " + problem.text();
  return text;
}

std::string summarize_warnings(const Strings& warnings) {
  if (warnings.empty()) return "";
  return fmt::format("{}:\n\n* {}", count_of(std::ssize(warnings), "warning"),
                     join(warnings, "\n* "));
}

}  // namespace drover::model
