#pragma once

#include "agent/api/call.h"
#include "agent/api/filter.h"

namespace drover::api {

// One record of a list.
struct Entry {
  std::string token;  // The `next_token` of a page that starts at this record.
  std::function<void(JsonWriter&)> write;
  std::function<void(JsonWriter&)> write_for_filter{};  // If filters see more than the list shows.
};

// The part of a list that `filter`, `per_page`, `next_token` and `reverse` ask for. Records are
// offered to it in order, starting at its token, so a page's cost does not grow with the list.
class Page {
 public:
  // `scan` offers records until it is told that there is no room.
  static Status write(Call& call, JsonWriter& out, const std::function<void(Page&)>& scan);

  // Empty for the first page. The record that it names may be gone.
  [[nodiscard]] const std::string& token() const { return token_; }
  [[nodiscard]] cluster::Direction direction() const { return direction_; }
  [[nodiscard]] bool is_reversed() const { return direction_ == cluster::Direction::kBackwards; }

  // Offers the next record to the page. Returns whether the scan should continue.
  bool offer(const Entry& entry);

 private:
  // Filtering renders a record's whole JSON on the loop, so a page ends after this many are
  // filtered out.
  static constexpr std::int64_t kMostFilteredOut = 2000;
  // contained: a longer list is sent in pieces, with the thread given up in between.
  static constexpr Duration kLongestPiece = 20ms;
  static constexpr Duration kLongestFilteredPage = 100ms;
  static constexpr std::size_t kLargestPiece = 2U << 20U;

  Page(Call& call, JsonWriter& out) : call_(call), out_(out) {}
  [[nodiscard]] bool has_run_for(Duration longest) const;
  bool set_aside(const Entry& entry);
  [[nodiscard]] Result<bool> passes(const Entry& entry) const;

  Call& call_;
  JsonWriter& out_;
  Filter filter_;
  std::string token_;
  cluster::Direction direction_{};
  std::int64_t size_ = 0;  // 0 for all.
  std::int64_t written_ = 0;
  std::int64_t filtered_out_ = 0;
  std::optional<Duration> began_;  // When the first record was offered.
  std::optional<Call::Rest> rest_;
  Status status_;
};

// Writes a page of a short list. Requires: `entries` are sorted by token.
Status write_page(Call& call, std::vector<Entry> entries, JsonWriter& out);

}  // namespace drover::api
