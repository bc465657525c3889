#include "lang/hcl/source.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "base/unicode.h"

namespace drover::hcl {

Source::Source(std::string file_name, std::string_view file_text)
    : name(std::move(file_name)), text(clean_text(file_text)) {}

std::string describe(const Range& range, std::string_view message) {
  constexpr std::size_t kMargin = 100;  // Characters shown on each side in a very long line.
  const std::string_view text = range.source->text;
  const std::string_view head = text.substr(0, range.begin);
  const std::string_view tail = text.substr(head.size());
  const auto line = std::ranges::count(head, '\n') + 1;
  std::u32string before = decode_utf8(head.substr(head.rfind('\n') + 1));
  std::u32string rest = decode_utf8(tail.substr(0, std::min(tail.find('\n'), 4 * kMargin)));
  const std::size_t column = before.size() + 1;
  before.erase(0, before.size() - std::min(before.size(), kMargin));
  rest.resize(std::min(rest.size(), kMargin));

  std::u32string shown = before + rest;
  std::ranges::replace_if(shown, [](char32_t c) { return c < ' '; }, U' ');
  const std::size_t marked = decode_utf8(range.text().substr(0, 4 * kMargin)).size();
  return fmt::format("{}:{}:{}: error: {}\n{:>5} | {}\n      | {}{}", range.source->name, line,
                     column, message, line, encode_utf8(shown), std::string(before.size(), ' '),
                     std::string(std::max<std::size_t>(1, std::min(marked, rest.size())), '^'));
}

}  // namespace drover::hcl
