#pragma once

#include <functional>
#include <limits>
#include <optional>

#include "base/json.h"
#include "base/time.h"
#include "model/problem.h"

namespace drover::formats {

// Reads one object of a manifest, strictly: a key that nothing has asked for is an error. A value
// of the wrong kind is reported, and then reads as absent, so that one pass finds every mistake.
class Fields {
 public:
  using Reader = std::function<void(Fields&)>;
  static constexpr int kMost = std::numeric_limits<int>::max();

  static void read(const Json& json, const model::Place& errors, const model::Place& warnings,
                   const Reader& reader);

  // Returns a JSON null if the key is absent.
  const Json& raw(std::string_view key);
  std::string text(std::string_view key, std::string_view fallback = "");
  std::string required_text(std::string_view key);
  // Returns the first of `choices` if the key is absent.
  std::string choice(std::string_view key, const Strings& choices);
  std::optional<int> whole(std::string_view key, int least = 0, int most = kMost);
  std::optional<Duration> seconds(std::string_view key, int least = 0);
  std::optional<bool> flag(std::string_view key);
  Strings texts(std::string_view key);
  StringMap text_map(std::string_view key);
  // Returns false if the key is absent.
  bool object(std::string_view key, const Reader& reader);
  void list(std::string_view key, std::size_t most, const Reader& reader);

  // Each of these takes keys with spaces between them.
  void skip(std::string_view keys);
  void skip_all() { is_all_known_ = true; }
  // warn_of() is for keys that have no effect in Drover, and refuse() for features that are not
  // built. Both accept an empty value.
  void warn_of(std::string_view keys, std::string_view why);
  void refuse(std::string_view keys, std::string_view hint = "");
  void refuse_unless(std::string_view key, const Strings& harmless, std::string_view hint = "");

  template <class... Args>
  void require(bool holds, std::string_view key, fmt::format_string<Args...> format,
               Args&&... args) const {
    errors_.require(holds, key, format, std::forward<Args>(args)...);
  }
  void warn(std::string_view key, std::string message) const;
  [[nodiscard]] const model::Place& place() const { return errors_; }

 private:
  Fields(const JsonObject& object, model::Place errors, model::Place warnings)
      : object_(object), errors_(std::move(errors)), warnings_(std::move(warnings)) {}

  const JsonObject& object_;
  model::Place errors_;
  model::Place warnings_;
  Strings known_;
  bool is_all_known_ = false;
};

}  // namespace drover::formats
