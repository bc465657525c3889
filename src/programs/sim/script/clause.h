#pragma once

#include "base/result.h"
#include "base/text.h"
#include "base/time.h"

namespace drover::sim {

// A part of a script's line. "run web count=2 leader" has the words {run, web, ...} and the
// settings {count: "2", leader: "true", ...}.
class Clause {
 public:
  explicit Clause(std::string_view text) : words_(split(trim(text), " ")) {
    for (const std::string& word : words_) {
      const std::size_t equals = word.find('=');
      settings_[word.substr(0, equals)] =
          equals == std::string::npos ? "true" : word.substr(equals + 1);
    }
  }

  [[nodiscard]] std::string word(std::size_t index) const {
    return index < words_.size() ? words_[index] : "";
  }
  [[nodiscard]] bool has(std::string_view name) const { return settings_.contains(name); }
  [[nodiscard]] std::string text(std::string_view name, std::string_view fallback = "") const {
    const std::string* value = lookup(settings_, name);
    return value == nullptr ? std::string(fallback) : *value;
  }

  // Each leaves `value` as it is if the setting is absent.
  Status read(std::string_view name, Duration& value) const {
    return assign(name, parse_duration(text(name)), value);
  }
  Status read(std::string_view name, bool& value) const {
    return assign(name, parse_bool(text(name)), value);
  }
  template <std::integral T>
  Status read(std::string_view name, T& value) const {
    return assign(name, parse_integer<T>(text(name)), value);
  }

 private:
  template <class T>
  Status assign(std::string_view name, std::optional<T> parsed, T& value) const {
    if (has(name) && !parsed) return invalid("{} cannot be {}", name, quote(text(name)));
    value = parsed.value_or(value);
    return {};
  }

  Strings words_;
  StringMap settings_;
};

}  // namespace drover::sim
