#include "core/protocol/pieces.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/codec.h"
#include "model/layouts/orders.h"

namespace drover::protocol {

namespace {

template <class T>
void move_some(T& from, auto& to, std::ptrdiff_t& room) {
  auto end = from.begin();
  for (; end != from.end() && room > 0; ++end) room -= std::ssize(to_bytes(*end));
  to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(end));
  from.erase(from.begin(), end);
}

void for_each_list(model::Orders& one, model::Orders& other, const auto& visit) {
  using model::Orders;
  visit(one.specs, other.specs);
  visit(one.assignments, other.assignments);
  visit(one.answers, other.answers);
  visit(one.peers, other.peers);
  for (const auto ids :
       {&Orders::abandon, &Orders::forget, &Orders::recorded, &Orders::hurry, &Orders::kept})
    visit(one.*ids, other.*ids);
}

// Measuring costs as much as sending, and nearly all orders are a few short items.
bool are_few(const model::Orders& orders, std::size_t size) {
  constexpr std::size_t kAssignmentSize = 16U << 10U;  // With the most ports, it is 160 KiB.
  const std::size_t ids = orders.abandon.size() + orders.forget.size() + orders.recorded.size() +
                          orders.hurry.size() + orders.kept.size();
  return orders.specs.size() + orders.answers.size() <= 1 &&
         (orders.assignments.size() * kAssignmentSize) + (ids * sizeof(Uuid)) +
                 (orders.peers.size() * sizeof(model::Peer)) <=
             size;
}

}  // namespace

std::vector<model::Report> take_piece(std::deque<model::Report>& reports, std::size_t size) {
  std::vector<model::Report> piece;
  auto room = static_cast<std::ptrdiff_t>(size);
  move_some(reports, piece, room);
  return piece;
}

model::Orders take_piece(model::Orders& orders, std::size_t size) {
  if (are_few(orders, size)) return std::exchange(orders, {});
  model::Orders piece{.index = orders.index,
                      .is_only_answers = orders.is_only_answers,
                      .cluster_network = orders.cluster_network};
  auto room = static_cast<std::ptrdiff_t>(size);
  for_each_list(orders, piece, [&](auto& from, auto& to) {
    move_some(from, to, room);
    piece.has_more_pieces = piece.has_more_pieces || !from.empty();
  });
  return piece;
}

void add_piece(model::Orders& whole, model::Orders piece) {
  for_each_list(piece, whole,
                [](auto& from, auto& to) { std::ranges::move(from, std::back_inserter(to)); });
  whole.index = piece.index;
  whole.is_only_answers = piece.is_only_answers;
  whole.cluster_network = std::move(piece.cluster_network);
}

}  // namespace drover::protocol
