// Prints a JobDiff in the layout that Nomad's users know.

#include <algorithm>

#include "base/json.h"
#include "programs/cli/output.h"
#include "programs/drover/reports.h"

namespace drover::cli {
namespace {

std::string marker(const auto& diff) {
  static const StringMap kMarkers{{"Added", "+ "}, {"Deleted", "- "}, {"Edited", "+/- "}};
  const std::string* found = lookup(kMarkers, diff.Type);
  return found == nullptr ? "" : *found;
}

std::string in_parentheses(const Strings& notes) {
  return notes.empty() ? "" : " (" + join(notes, ", ") + ")";
}

std::string annotations(const formats::Diff& diff) {
  Strings notes = or_empty(diff.Annotations);
  for (const auto& [name, count] : or_empty(diff.Updates))
    notes.push_back(fmt::format("{} {}", count, name));
  return in_parentheses(notes);
}

std::string values_of(const formats::FieldDiff& field) {
  if (field.Type == "Edited") return to_text(Json(field.Old)) + " => " + to_text(Json(field.New));
  return to_text(Json(field.Type == "Deleted" ? field.Old : field.New));
}

std::size_t widest_marker(const auto& diffs) {
  std::size_t width = 0;
  for (const auto& diff : diffs) width = std::max(width, marker(diff).size());
  return width;
}

void print_members(const formats::Diff& diff, std::size_t indent) {
  const std::vector<formats::FieldDiff>& fields = diff.Fields;
  const std::size_t markers = std::max(widest_marker(fields), widest_marker(diff.Objects));
  std::size_t names = 0;
  for (const formats::FieldDiff& field : fields) names = std::max(names, field.Name.size() + 1);
  for (const formats::FieldDiff& field : fields) {
    print("{:{}}{:{}}{:{}} {}{}\n", "", indent, marker(field), markers, field.Name + ":", names,
          values_of(field), in_parentheses(or_empty(field.Annotations)));
  }
  for (const formats::Diff& object : diff.Objects) {
    print("{:{}}{:{}}{} {{\n", "", indent, marker(object), markers, or_empty(object.Name));
    print_members(object, indent + std::max<std::size_t>(markers, 4) - 2);
    print("{:{}}}}\n", "", indent + markers);
  }
}

// A block that is added or deleted whole is only named, unless `verbose` is set.
void print_level(const formats::Diff& diff, std::string_view kind, std::size_t indent,
                 bool verbose) {
  print("{:{}}{}{}: {}{}\n", "", indent, marker(diff), kind,
        quote(diff.Name.value_or(or_empty(diff.ID))), annotations(diff));
  if (verbose || diff.Type == "Edited") print_members(diff, kind == "Job" ? 0 : indent + 2);
}

}  // namespace

void print_job_diff(const formats::Diff& diff, bool verbose) {
  print_level(diff, "Job", 0, verbose);
  for (const formats::Diff& group : or_empty(diff.TaskGroups)) {
    print_level(group, "Task Group", 0, verbose);
    for (const formats::Diff& task : or_empty(group.Tasks)) print_level(task, "Task", 2, verbose);
    print("\n");
  }
}

}  // namespace drover::cli
