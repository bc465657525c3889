#include "formats/job_diff.h"

#include <algorithm>
#include <set>

#include "formats/job_changes.h"
#include "formats/job_json.h"

namespace drover::formats {
namespace {

const Json kAbsent;

std::string_view change_type(bool was, bool is, bool differs) {
  if (was != is) return is ? "Added" : "Deleted";
  return differs ? "Edited" : "None";
}

constexpr auto is_change = [](const auto& diff) { return diff.Type != "None"; };

// What Nomad calls one element of the list under this key.
std::string singular(const std::string& key) {
  if (key == "ReservedPorts") return "Static Port";
  if (key == "DynamicPorts") return "Dynamic Port";
  if (key == "Affinities") return "Affinity";
  if (key == "SpreadTarget") return key;
  return key.substr(0, key.size() - 1);
}

void flatten(const Json& json, const std::string& name, StringMap& fields) {
  if (json.is_object()) {
    for (const auto& member : json.get_object()) {
      flatten(member.value(),
              name.empty() ? std::string(member.key())
                           : fmt::format("{}[{}]", name, std::string_view(member.key())),
              fields);
    }
  } else if (json.is_array()) {
    std::size_t index = 0;
    for (const Json& item : json.get_array())
      flatten(item, fmt::format("{}[{}]", name, index++), fields);
  } else if (!json.is_null()) {
    fields[name] = to_display_text(json);
  }
}

FieldDiff field_diff(const std::string& name, const std::string& old, const std::string& next) {
  return {change_type(!old.empty(), !next.empty(), old != next), name, old, next};
}

std::vector<FieldDiff> diff_fields(StringMap old, StringMap next) {
  for (const auto& field : old) next.try_emplace(field.first);
  std::vector<FieldDiff> fields;
  for (const auto& [name, value] : next) fields.push_back(field_diff(name, old[name], value));
  return fields;
}

// Collects the differences between two forms of one block. Either may be null.
class BlockDiff {
 public:
  BlockDiff(const Json& old, const Json& next, const std::set<std::string_view>& skipped = {})
      : was_(!old.is_null()), is_(!next.is_null()) {
    std::set<std::string> keys;
    for (const Json* side : {&old, &next}) {
      if (!side->is_object()) continue;
      for (const auto& member : side->get_object()) keys.emplace(member.key());
    }
    for (const std::string& key : keys) {
      if (!skipped.contains(key)) add(key, at(old, key), at(next, key));
    }
  }

  // The job, its groups and its tasks show only the fields that changed; blocks show them all.
  Diff finish(const std::string& name, bool with_context, bool children_differ = false) {
    std::vector<FieldDiff> fields;
    for (FieldDiff& field : diff_fields(old_fields_, new_fields_)) {
      if (with_context || is_change(field)) fields.push_back(std::move(field));
    }
    const bool differs =
        children_differ || !objects_.empty() || std::ranges::any_of(fields, is_change);
    return {.Type = change_type(was_, is_, differs),
            .Name = name,
            .Fields = std::move(fields),
            .Objects = std::move(objects_)};
  }

 private:
  void add(const std::string& key, const Json& old, const Json& next) {
    const Json& sample = is_empty(next) && !old.is_null() ? old : next;
    if (key == "Config" || key == "Policy") {
      BlockDiff config(old.is_null() ? kAbsent : Json(true), next.is_null() ? kAbsent : Json(true));
      flatten(old, "", config.old_fields_);
      flatten(next, "", config.new_fields_);
      add_object(config.finish(key, true));
    } else if (key == "Env" || key == "Meta" || sample.is_primitive()) {
      flatten(old, key, old_fields_);
      flatten(next, key, new_fields_);
    } else if (sample.is_object()) {
      add_object(BlockDiff(old, next).finish(key, true));
    } else if (!is_empty(sample) && items_of(sample)[0].is_object()) {
      add_blocks(singular(key), items_of(old), items_of(next));
    } else {
      add_strings(key, items_of(old), items_of(next));
    }
  }

  void add_object(Diff object) {
    if (is_change(object)) objects_.push_back(std::move(object));
  }

  // Templates are matched by destination. Other blocks have no identity: they come and go whole.
  void add_blocks(const std::string& name, std::span<const Json> old, std::span<const Json> next) {
    const auto identity = [&](const Json& block) {
      return name == "Template" ? text_at(block, "DestPath") : to_text(block);
    };
    std::map<std::string, const Json*> unmatched;
    for (const Json& block : old) unmatched[identity(block)] = &block;
    for (const Json& block : next) {
      const auto partner = unmatched.extract(identity(block));
      add_object(BlockDiff(partner ? *partner.mapped() : kAbsent, block).finish(name, true));
    }
    for (const auto& [key, block] : unmatched)
      add_object(BlockDiff(*block, kAbsent).finish(name, true));
  }

  void add_strings(const std::string& name, std::span<const Json> old, std::span<const Json> next) {
    std::map<std::string, std::pair<std::string, std::string>> sides;
    for (const Json& item : old) sides[to_display_text(item)].first = to_display_text(item);
    for (const Json& item : next) sides[to_display_text(item)].second = to_display_text(item);
    std::vector<FieldDiff> fields;
    fields.reserve(sides.size());
    for (const auto& [text, side] : sides)
      fields.push_back(field_diff(name, side.first, side.second));
    const bool differs = std::ranges::any_of(fields, is_change);
    add_object({.Type = change_type(!old.empty(), !next.empty(), differs),
                .Name = name,
                .Fields = std::move(fields)});
  }

  bool was_;
  bool is_;
  StringMap old_fields_;
  StringMap new_fields_;
  std::vector<Diff> objects_;
};

// Calls `diff` for each name in either list, in name order.
std::vector<Diff> diff_named(const Json& old, const Json& next, auto diff) {
  std::map<std::string, std::pair<const Json*, const Json*>> pairs;
  for (const Json& item : items_of(old)) pairs[text_at(item, "Name")] = {&item, &kAbsent};
  for (const Json& item : items_of(next))
    pairs.try_emplace(text_at(item, "Name"), &kAbsent, nullptr).first->second.second = &item;
  std::vector<Diff> diffs;
  diffs.reserve(pairs.size());
  for (const auto& [name, pair] : pairs) diffs.push_back(diff(name, *pair.first, *pair.second));
  return diffs;
}

const model::Task* find_task(const model::Job* job, std::string_view group, std::string_view task) {
  const model::Group* found = job == nullptr ? nullptr : job->find_group(group);
  return found == nullptr ? nullptr : found->find_task(task);
}

const char* consequence(const model::Task* old, const model::Task* next) {
  if (old == nullptr) return "forces create";
  if (next == nullptr) return "forces destroy";
  return same_process(*old, *next) ? "forces in-place update" : "forces create/destroy update";
}

void annotate_count(Diff& group, std::int64_t old, std::int64_t next) {
  for (FieldDiff& field : group.Fields) {
    if (field.Name == "Count")
      field.Annotations = Strings{next > old ? "forces create" : "forces destroy"};
  }
}

}  // namespace

Diff diff_jobs(const model::Job* old, const model::Job& next) {
  const Json old_json = old == nullptr ? kAbsent : to_json(*old);
  const Json new_json = to_json(next);
  const auto diff_group = [&](const std::string& group, const Json& was, const Json& is) {
    std::vector<Diff> tasks = diff_named(
        at(was, "Tasks"), at(is, "Tasks"),
        [&](const std::string& name, const Json& a, const Json& b) {
          Diff task = BlockDiff(a, b, {"Name", "RestartPolicy"}).finish(name, false);
          if (at(a, "RestartPolicy") != at(was, "RestartPolicy") ||
              at(b, "RestartPolicy") != at(is, "RestartPolicy")) {
            // The task has a restart policy of its own.
            task = BlockDiff(a, b, {"Name"}).finish(name, false);
          }
          if (is_change(task)) {
            task.Annotations =
                Strings{consequence(find_task(old, group, name), find_task(&next, group, name))};
          }
          return task;
        });
    Diff diff = BlockDiff(was, is, {"Name", "Tasks"})
                    .finish(group, false, std::ranges::any_of(tasks, is_change));
    annotate_count(diff, integer_at(was, "Count"), integer_at(is, "Count"));
    diff.Tasks = std::move(tasks);
    return diff;
  };
  std::vector<Diff> groups =
      diff_named(at(old_json, "TaskGroups"), at(new_json, "TaskGroups"), diff_group);
  Diff diff = BlockDiff(old_json, new_json, {"ID", "TaskGroups", "Update"})
                  .finish("", false, std::ranges::any_of(groups, is_change));
  diff.Name.reset();
  diff.ID = next.id;
  diff.TaskGroups = std::move(groups);
  return diff;
}

}  // namespace drover::formats
