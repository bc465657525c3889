// contained: splits messages that grow with a node's work into pieces of a bounded size.
#pragma once

#include <deque>
#include <vector>

#include "model/orders.h"

namespace drover::protocol {

// Takes reports from the front until they pass `size` bytes.
std::vector<model::Report> take_piece(std::deque<model::Report>& reports, std::size_t size);

// Takes items from `orders` until they pass `size` bytes. The piece says whether any are left.
model::Orders take_piece(model::Orders& orders, std::size_t size);

// Appends a piece to the orders that are being reassembled.
void add_piece(model::Orders& whole, model::Orders piece);

}  // namespace drover::protocol
