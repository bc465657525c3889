#include "model/orders.h"

#include <fmt/core.h>

#include <algorithm>

namespace drover::model {

std::string alloc_name(std::string_view job, std::string_view group, int index) {
  return fmt::format("{}.{}[{}]", job, group, index);
}

bool Report::goes_on() const {
  return !outcome && std::ranges::count(waits, Reason::Code::kStopping, &Reason::code) == 0;
}

}  // namespace drover::model
