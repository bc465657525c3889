#include "formats/places.h"

namespace drover::formats {
namespace {

Strings written_part(Strings path, const Places& places) {
  while (!path.empty() && !places.contains(path)) path.pop_back();
  return path;
}

const hcl::Range* locate(const Strings& wanted, const Places& places) {
  Strings path = written_part(wanted, places);
  // A block that a group inherits, or a task written directly in the job, is one level higher in
  // the file.
  if (path.size() < wanted.size()) {
    Strings higher = written_part({wanted.begin() + 1, wanted.end()}, places);
    if (!higher.empty() && higher.size() >= path.size()) path = std::move(higher);
  }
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
