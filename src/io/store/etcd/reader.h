#pragma once

#include "base/durable/rows.h"
#include "io/store/etcd/gateway.h"
#include "io/store/etcd/layout.h"

namespace drover::store::etcd {

// Follows the journal, on one thread. A kInvalid error is permanent; any other may be retried.
class Reader {
 public:
  Reader(const Settings& settings, const os::Flag& cancel)
      : gateway_(settings, {settings.lease_ttl / 2, &cancel}) {}

  // Returns everything committed since the previous call. The first call returns all rows.
  Result<durable::Update> catch_up();
  [[nodiscard]] Position place() const { return place_.value_or(Position{}); }
  // Returns an empty entry if the journal has never been folded into a base.
  Result<Entry> read_base();

 private:
  Result<durable::Update> content_of(const Entry& entry, std::string_view kind);
  Result<std::int64_t> count_that_fits(const Position& place, std::int64_t unread);
  // Returns false if the journal does not continue from `place`.
  Result<bool> read_on(Position& place, durable::Update& update);

  Gateway gateway_;
  std::optional<Position> place_;
};

}  // namespace drover::store::etcd
