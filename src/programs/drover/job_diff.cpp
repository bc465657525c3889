// Prints a JobDiff in the layout that Nomad's users know.

#include <algorithm>

#include "base/json.h"
#include "programs/cli/output.h"
#include "programs/drover/reports.h"

namespace drover::cli {
namespace {

std::string marker(const Json& diff) {
  static const StringMap kMarkers{{"Added", "+ "}, {"Deleted", "- "}, {"Edited", "+/- "}};
  const std::string* found = lookup(kMarkers, text_at(diff, "Type"));
  return found == nullptr ? "" : *found;
}

std::string in_parentheses(const Strings& notes) {
  return notes.empty() ? "" : " (" + join(notes, ", ") + ")";
}

std::string annotations(const Json& diff) {
  Strings notes;
  for (const Json& note : items_at(diff, "Annotations")) notes.push_back(to_display_text(note));
  for (const auto& update : fields_at(diff, "Updates")) {
    notes.push_back(fmt::format("{} {}", to_text(update.value()), std::string_view(update.key())));
  }
  return in_parentheses(notes);
}

std::string values_of(const Json& field) {
  const std::string type = text_at(field, "Type");
  if (type == "Edited") return to_text(at(field, "Old")) + " => " + to_text(at(field, "New"));
  return to_text(at(field, type == "Deleted" ? "Old" : "New"));
}

std::size_t widest_marker(std::span<const Json> diffs) {
  std::size_t width = 0;
  for (const Json& diff : diffs) width = std::max(width, marker(diff).size());
  return width;
}

void print_members(const Json& diff, std::size_t indent) {
  const std::span<const Json> fields = items_at(diff, "Fields");
  const std::size_t markers =
      std::max(widest_marker(fields), widest_marker(items_at(diff, "Objects")));
  std::size_t names = 0;
  for (const Json& field : fields) names = std::max(names, text_at(field, "Name").size() + 1);
  for (const Json& field : fields) {
    print("{:{}}{:{}}{:{}} {}{}\n", "", indent, marker(field), markers,
          text_at(field, "Name") + ":", names, values_of(field), annotations(field));
  }
  for (const Json& object : items_at(diff, "Objects")) {
    print("{:{}}{:{}}{} {{\n", "", indent, marker(object), markers, text_at(object, "Name"));
    print_members(object, indent + std::max<std::size_t>(markers, 4) - 2);
    print("{:{}}}}\n", "", indent + markers);
  }
}

// What is new or gone as a whole is named, and spelt out only on request.
void print_level(const Json& diff, std::string_view kind, std::string_view key, std::size_t indent,
                 bool verbose) {
  print("{:{}}{}{}: {}{}\n", "", indent, marker(diff), kind, quote(text_at(diff, key)),
        annotations(diff));
  if (verbose || text_at(diff, "Type") == "Edited")
    print_members(diff, kind == "Job" ? 0 : indent + 2);
}

}  // namespace

void print_job_diff(const Json& diff, bool verbose) {
  print_level(diff, "Job", "ID", 0, verbose);
  for (const Json& group : items_at(diff, "TaskGroups")) {
    print_level(group, "Task Group", "Name", 0, verbose);
    for (const Json& task : items_at(group, "Tasks")) print_level(task, "Task", "Name", 2, verbose);
    print("\n");
  }
}

}  // namespace drover::cli
