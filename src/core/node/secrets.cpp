#include "core/node/secrets.h"

#include <algorithm>

#include "base/json.h"
#include "model/task_status.h"

namespace drover::node {

void Secrets::add(std::string label, std::string value) {
  constexpr std::size_t kShortest = 3;  // A shorter value occurs in any text, so it is not hidden.
  if (value.size() < kShortest) return;
  // The quoted form is added too, since escapes can split a value into parts too short to find.
  if (const std::string quoted = quote(value); quoted.find('\\') != std::string::npos)
    entries_.emplace_back(label, quoted.substr(1, quoted.size() - 2));
  entries_.emplace_back(std::move(label), std::move(value));
}

void Secrets::add(const Secrets& others) {
  entries_.insert(entries_.end(), others.entries_.begin(), others.entries_.end());
}

void Secrets::add_texts_in(const Json& json, std::string_view key) {
  if (json.is_string()) add(fmt::format("${{{}}}", key), std::string(json.get_string()));
  for (const Json& item : items_of(json)) add_texts_in(item, key);
  for (const auto& member : members_of(json)) add_texts_in(member.value(), member.key());
}

void Secrets::add(const model::Answer& answer) {
  if (answer.query.kind == model::Query::Kind::kSecret) {
    const Json secret = parse_json(answer.text).value_or(Json());
    const Json& data = at(secret, "data");
    const bool is_versioned = at(data, "metadata").is_object() && at(data, "data").is_object();
    if (!answer.query.name.starts_with("list "))
      add_texts_in(is_versioned ? at(data, "data") : data, "");
    add_texts_in(at(at(secret, "auth"), "client_token"), "client_token");
  } else if (answer.query.is_credential()) {
    add("${token}", answer.text);
  }
  if (answer.variables.empty()) return;
  for (const auto& [key, value] : answer.variables[0].items) add("${" + key + "}", value);
}

std::string Secrets::hide_in(std::string message) const {
  constexpr std::size_t kShortestPart = 6;
  if (empty()) return message;
  message = abbreviate(std::move(message), model::kMaxReportedText);
  std::vector<const std::string*> labels(message.size());  // For each byte that is hidden.
  const std::string lower = ascii_lower(message);
  for (const auto& [label, written] : entries_) {
    const std::string value = ascii_lower(written);
    const std::size_t size = std::min(kShortestPart, value.size());
    for (std::size_t at = 0; at + size <= message.size(); ++at) {
      if (contains(value, std::string_view(lower).substr(at, size)))
        std::fill_n(labels.begin() + static_cast<std::ptrdiff_t>(at), size, &label);
    }
  }
  std::string hidden;
  for (std::size_t at = 0; at < message.size(); ++at) {
    if (labels[at] == nullptr) {
      hidden += message[at];
    } else if (at == 0 || labels[at - 1] == nullptr) {
      hidden += *labels[at];
    }
  }
  return hidden;
}

}  // namespace drover::node
