#pragma once

#include "io/store/etcd/election.h"
#include "io/store/etcd/layout.h"
#include "io/store/store.h"

namespace drover::store::etcd {

// The store, for one term. Commits go on from `place`, or from what load() has read, and fail once
// another server may have taken over. It folds the journal on a thread of its own.
std::unique_ptr<Store> open_writer(const Settings& settings, std::shared_ptr<Term> term,
                                   Position place);

}  // namespace drover::store::etcd
