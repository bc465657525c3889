#include "agent/api/paging.h"

#include <algorithm>

#include "io/os/system.h"

namespace drover::api {

Status Page::write(Call& call, JsonWriter& out, const std::function<void(Page&)>& scan) {
  Page page(call, out);
  page.size_ = TRY(call.number("per_page"));
  page.token_ = call.parameter("next_token");
  if (TRY(call.flag("reverse"))) page.direction_ = cluster::Direction::kBackwards;
  if (const std::string text = call.parameter("filter"); !text.empty()) {
    Result<Filter> filter = parse_filter(text);
    if (!filter) return invalid("failed to create result paginator: {}", filter.error().message);
    page.filter_ = *std::move(filter);
  }
  out.array([&] { scan(page); });
  if (page.rest_) call.leave_for_later(*std::move(page.rest_));
  return page.status_;
}

Result<bool> Page::passes(const Entry& entry) const {
  if (!filter_) return true;
  JsonWriter json;
  (entry.write_for_filter ? entry.write_for_filter : entry.write)(json);
  return parse_json(json.take()).and_then(filter_);
}

bool Page::has_run_for(Duration longest) const {
  return began_ && (os::time_since_boot() - *began_ > longest || out_.size() > kLargestPiece);
}

// The headers leave with the first piece, so the rest of a page is counted now to find its end.
bool Page::set_aside(const Entry& entry) {
  if (!rest_) rest_ = {entry.token, size_ == 0 ? 0 : size_ - written_};
  if (size_ == 0 || call_.is_in_pieces()) return false;
  if (written_++ < size_) return true;
  call_.set_header("X-Nomad-NextToken", entry.token);
  return false;
}

bool Page::offer(const Entry& entry) {
  // Records added since the first piece was sent do not move the end of the page.
  if (const std::string* end = call_.is_in_pieces() ? call_.end_of_page() : nullptr;
      end != nullptr && *end == entry.token)
    return false;
  if (size_ > 0 && filter_ && has_run_for(kLongestFilteredPage)) {
    call_.set_header("X-Nomad-NextToken", entry.token);
    return false;
  }
  const bool may_split = size_ == 0 || (!filter_ && written_ < size_);
  if (rest_ || (may_split && has_run_for(kLongestPiece))) return set_aside(entry);
  if (!began_) began_ = os::time_since_boot();
  const Result<bool> is_wanted = passes(entry);
  if (!is_wanted) {
    status_ = invalid("failed to read result page: {}", is_wanted.error().message);
    return false;
  }
  if (size_ > 0 && (*is_wanted ? written_ == size_ : ++filtered_out_ > kMostFilteredOut)) {
    call_.set_header("X-Nomad-NextToken", entry.token);
    return false;
  }
  if (!*is_wanted) return true;
  ++written_;
  entry.write(out_);
  return true;
}

Status write_page(Call& call, std::vector<Entry> entries, JsonWriter& out) {
  std::ranges::sort(entries, {}, &Entry::token);
  return Page::write(call, out, [&](Page& page) {
    if (page.is_reversed()) std::ranges::reverse(entries);
    for (const Entry& entry : entries) {
      const bool is_before =
          page.is_reversed() ? entry.token > page.token() : entry.token < page.token();
      if ((page.token().empty() || !is_before) && !page.offer(entry)) break;
    }
  });
}

}  // namespace drover::api
