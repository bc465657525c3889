#include "model/catalog.h"

#include "base/digest.h"

namespace drover::model {

void choose(std::vector<Listing>& listings, std::size_t count, std::string_view key) {
  std::map<std::string, Listing> by_lot;
  for (Listing& listing : listings) {
    std::string lot = digest("SHA256", listing.instance.id + std::string(key));
    by_lot.emplace(std::move(lot), std::move(listing));
  }
  listings.clear();
  for (auto& [lot, listing] : by_lot) {
    if (listings.size() < count) listings.push_back(std::move(listing));
  }
}

}  // namespace drover::model
