#pragma once

#include "base/durable/rows.h"
#include "io/store/etcd/gateway.h"
#include "io/store/etcd/layout.h"

namespace drover::store::etcd {

// Follows the journal, on one thread. Only an error of the kind kInvalid will not pass.
class Reader {
 public:
  Reader(const Settings& settings, const os::Flag& cancel)
      : gateway_(settings, {settings.lease_ttl / 2, &cancel}) {}

  // All that was committed before this call, since the last one. The first gives the whole.
  Result<durable::Update> catch_up();
  [[nodiscard]] Position place() const { return place_.value_or(Position{}); }
  // An empty one if nothing has been folded.
  Result<Entry> read_base();

 private:
  Result<durable::Update> content_of(const Entry& entry, std::string_view kind);
  Result<std::int64_t> count_that_fits(const Position& place, std::int64_t unread);
  // False if the journal does not go on from there.
  Result<bool> read_on(Position& place, durable::Update& update);

  Gateway gateway_;
  std::optional<Position> place_;
};

}  // namespace drover::store::etcd
