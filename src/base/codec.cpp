#include "base/codec.h"

#include <boost/endian/conversion.hpp>

namespace drover {
namespace {

constexpr unsigned kBitsPerByte = 7;
constexpr unsigned kMore = 1U << kBitsPerByte;

}  // namespace

void Encoder::put_varint(std::uint64_t number) {
  for (; number >= kMore; number >>= kBitsPerByte) bytes_ += static_cast<char>(number | kMore);
  bytes_ += static_cast<char>(number);
}

void Encoder::put(Uuid id) {
  for (std::uint64_t half : {id.high, id.low}) {
    boost::endian::native_to_big_inplace(half);
    bytes_.append(reinterpret_cast<const char*>(&half), sizeof half);
  }
}

void Encoder::put(const std::string& text) {
  put(text.size());
  bytes_ += text;
}

// One byte was reserved for the length, which is enough for most structs.
void Encoder::set_length_before(std::size_t start) {
  const std::size_t length = bytes_.size() - start;
  bytes_[start - 1] = static_cast<char>(length);
  if (length >= kMore) bytes_.replace(start - 1, 1, to_bytes(length));
}

void Decoder::give_up(std::string_view problem) {
  if (problem_.empty()) problem_ = problem;
  rest_ = {};
}

std::string_view Decoder::take(std::size_t count) {
  if (count > rest_.size()) give_up("it is cut short");
  const std::string_view taken = rest_.substr(0, count);
  rest_.remove_prefix(taken.size());
  return taken;
}

std::uint64_t Decoder::varint(std::uint64_t most) {
  std::uint64_t number = 0;
  for (unsigned shift = 0; shift < 64 && !rest_.empty(); shift += kBitsPerByte) {
    const std::uint64_t byte = static_cast<unsigned char>(rest_.front());
    rest_.remove_prefix(1);
    number |= (byte % kMore) << shift;
    if (byte >= kMore) continue;
    if (number <= most) return number;
    give_up("a number is out of range");
  }
  give_up(rest_.empty() ? "it is cut short" : "a number is too long");
  return 0;
}

std::size_t Decoder::count_of(std::size_t item_size) {
  const std::size_t count = varint(rest_.size());
  if (count * item_size > memory_left_) {
    give_up("it would take too much memory");
    return 0;
  }
  memory_left_ -= count * item_size;
  return count;
}

void Decoder::get(Duration& duration) {
  Duration::rep count = 0;
  get(count);
  duration = Duration(count);
}

void Decoder::get(Instant& instant) {
  Duration since_epoch{};
  get(since_epoch);
  instant = Instant(since_epoch);
}

void Decoder::get(Uuid& id) {
  for (std::uint64_t* half : {&id.high, &id.low}) {
    take(sizeof *half).copy(reinterpret_cast<char*>(half), sizeof *half);
    boost::endian::big_to_native_inplace(*half);
  }
}

Status Decoder::finish() const {
  if (!problem_.empty()) return invalid("{}", problem_);
  if (!rest_.empty()) return invalid("there is more after its end");
  return {};
}

}  // namespace drover
