#include "model/orders.h"

#include <fmt/core.h>

namespace drover::model {

std::string alloc_name(std::string_view job, std::string_view group, int index) {
  return fmt::format("{}.{}[{}]", job, group, index);
}

}  // namespace drover::model
