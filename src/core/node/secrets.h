#pragma once

#include <string>
#include <vector>

#include "base/json.h"
#include "base/text.h"
#include "model/catalog.h"

namespace drover::node {

// Values that must not reach an event, a reason or a log, all of which are kept in the clear.
class Secrets {
 public:
  // `label` takes the value's place in a message.
  void add(std::string label, std::string value);
  void add(const Secrets& others);

  void add(const model::Answer& answer);  // The items of a variable or a secret, or a token.

  [[nodiscard]] bool empty() const { return entries_.empty(); }
  // Masks the secrets in `message`. It also masks parts of a value, since the message may have
  // escaped, trimmed or truncated it.
  [[nodiscard]] std::string hide_in(std::string message) const;
  [[nodiscard]] bool show_in(const std::string& message) const {
    return hide_in(message) != message;
  }

 private:
  void add_texts_in(const Json& json, std::string_view key);

  std::vector<std::pair<std::string, std::string>> entries_;
};

}  // namespace drover::node
