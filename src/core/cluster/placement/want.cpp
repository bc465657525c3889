#include "core/cluster/placement/want.h"

namespace drover::cluster {

bool Want::may_fit(const Site& site) const {
  return site.open && site.kind < kinds.size() && kinds[site.kind] &&
         (site.wanted + least).fits_in(site.usable);
}

bool Want::may_fit_in_all(const Sites& sites) const {
  model::Capacity free;
  for (Row row = 0; row < sites.size() && !in_all.fits_in(free); ++row) {
    if (may_fit(sites[row])) free = free + sites[row].usable - sites[row].wanted;
  }
  return in_all.fits_in(free);
}

}  // namespace drover::cluster
