// An instance in a warm pool keeps its node, cordoned, until it is back in service or has gone.
#include "base/probe.h"
#include "core/hooks/termination.h"

namespace drover::hooks {

void Termination::on_pool_state(const Result<Reply>& reply, const Moment& at) {
  if (!reply) {
    if (pool_.failures() == 0)
      tell(News::Kind::kTrouble,
           "cannot tell whether it has left the warm pool: " + reply.error().message, at);
    pool_.failed(reply.error(), at.now, 30s, at.random);
    return;
  }
  pool_.succeeded(at.now + kBetweenPoolChecks);
  if (record_.step != Step::kPooled) return;
  switch (std::get<PoolState>(*reply)) {
    case PoolState::kPooled: return;
    case PoolState::kInService:
      probe<"an instance comes back from a warm pool">();
      go_to(Step::kReopening, at);
      break;
    case PoolState::kGone: go_to(Step::kRemoving, at); break;
  }
  record_.let_go_at = at.now;
}

}  // namespace drover::hooks
