// contained: cuts what grows with a node's work into messages of a bounded size.
#pragma once

#include <deque>
#include <vector>

#include "model/orders.h"

namespace drover::protocol {

// Takes reports from the front until they pass `size` bytes.
std::vector<model::Report> take_piece(std::deque<model::Report>& reports, std::size_t size);

// The same for orders. The piece says whether any are left.
model::Orders take_piece(model::Orders& orders, std::size_t size);

// Puts them together again.
void add_piece(model::Orders& whole, model::Orders piece);

}  // namespace drover::protocol
