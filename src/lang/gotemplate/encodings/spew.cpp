// A value with its types, as Go's spew shows it for debugging.
#include "lang/gotemplate/encodings.h"
#include "lang/gotemplate/functions.h"

namespace drover::gotemplate {

namespace {

std::string spewed(const Value& value, const std::string& margin) {
  if (value.kind() == Kind::kNil) return "(interface {}) <nil>";
  const std::string type = fmt::format("({}) ", value.type_name());
  const auto length = [](std::size_t size) {
    return size == 0 ? "" : fmt::format("(len={}) ", size);
  };
  if (value.kind() == Kind::kString)
    return type + length(value.string().size()) + go_quoted(value.string());
  if (value.kind() < Kind::kList || (value.kind() == Kind::kStruct && value.record().text))
    return type + value.text();
  const std::string inner = margin + " ";
  std::string lines;
  const auto add = [&](const std::string& label, const Value& item) {
    require_size(
        (lines += (lines.empty() ? "" : ",") + inner + label + spewed(item, inner)).size());
  };
  std::string size;
  if (value.kind() == Kind::kList) {
    for (const Value& item : value.list()) add("", item);
    if (value.is_true()) size = fmt::format("(len={0} cap={0}) ", value.list().size());
  } else {
    for (const auto& [key, item] : members_in(value))
      add((value.kind() == Kind::kMap ? spewed(key, "") : key) + ": ", item);
    if (value.kind() == Kind::kMap) size = length(value.map().size());
  }
  return type + size + "{" + lines + margin + "}";
}

}  // namespace

std::string to_spew(const Value& value) { return spewed(value, "\n") + "\n"; }

}  // namespace drover::gotemplate
