#pragma once

#include "core/node/records.h"
#include "formats/drivers/traits.h"
#include "model/node.h"

namespace drover::node {

struct Destination {
  std::string address;  // Empty until a CNI plugin or a driver has given it.
  int port = 0;
};

// Where one service and its checks are reached, by their `address_mode`. A mode that the allocation
// has no address for falls back on the next wider one: the driver's, the allocation's, the node's.
class ServiceAddresses {
 public:
  ServiceAddresses(const model::Offer& offer, const model::Group& group, const Alloc& alloc,
                   const model::Node& node, std::string given_address);

  Destination of_service();
  Destination of_check(const model::Check& check);
  // Whether an answer so far lacked the address that the task's driver gives.
  [[nodiscard]] bool awaits_driver() const { return awaits_driver_; }

 private:
  Destination find(std::string_view mode, const std::string& label);
  [[nodiscard]] std::string_view mode_for_auto() const;

  const model::Service& service_;
  const model::Network& network_;
  const Alloc& alloc_;
  const model::Node& node_;
  const Task* task_;  // Null for a group's service.
  formats::Addressing addressing_;
  std::string given_address_;
  bool awaits_driver_ = false;
};

}  // namespace drover::node
