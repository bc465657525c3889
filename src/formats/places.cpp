#include "formats/places.h"

namespace drover::formats {
namespace {

Strings written_part(Strings path, const Places& places) {
  while (!path.empty() && !places.contains(path)) path.pop_back();
  return path;
}

const hcl::Range* locate(const Strings& wanted, const Places& places) {
  Strings path = written_part(wanted, places);
  if (path.size() == wanted.size()) return lookup(places, path);
  // A task inherits some blocks from its group, and else from its job.
  constexpr std::size_t kStepsToTask = 2;
  const bool may_be_inherited =
      wanted.size() > kStepsToTask &&
      (wanted[kStepsToTask] == "vault" || wanted[kStepsToTask].starts_with("secret "));
  for (const std::size_t kept : {1U, 0U}) {
    if (!may_be_inherited || path.size() != kStepsToTask) break;
    Strings above(wanted.begin(), wanted.begin() + kept);
    above.insert(above.end(), wanted.begin() + kStepsToTask, wanted.end());
    if (above = written_part(above, places); above.size() > kept) return lookup(places, above);
  }
  // A block that a group inherits, or a task written directly in the job, is one level higher in
  // the file.
  Strings higher = written_part({wanted.begin() + 1, wanted.end()}, places);
  if (!higher.empty() && higher.size() >= path.size()) path = std::move(higher);
  return lookup(places, path);
}

}  // namespace

std::string describe(const model::Problems& problems, const Places& places,
                     const hcl::Source& source) {
  Strings texts;
  for (const model::Problem& problem : problems) {
    const hcl::Range* range = locate(problem.path, places);
    texts.push_back(range != nullptr ? hcl::describe(*range, problem.message)
                                     : fmt::format("{}: error: {}", source.name, problem.text()));
  }
  return join(texts, "\n");
}

}  // namespace drover::formats
