#include "agent/server/ensemble.h"

#include "io/os/log.h"
#include "io/os/system.h"
#include "io/store/etcd/writer.h"

namespace drover::server {
namespace {

constexpr Duration kBetweenReads = 100ms;

std::string trouble_in(const Status& status) { return status ? "" : status.error().message; }

Result<protocol::ClusterUpdate> catch_up(store::etcd::Reader& reader) {
  Result<protocol::ClusterUpdate> update = protocol::decode_cluster(TRY(reader.catch_up()));
  return update ? update : invalid("{}", update.error().message);
}

}  // namespace

Ensemble::Ensemble(net::Loop& loop, store::etcd::Settings settings, store::etcd::Member self,
                   Dial dial, Listener listener)
    : loop_(loop),
      settings_(std::move(settings)),
      address_(self.address),
      dial_(std::move(dial)),
      listener_(std::move(listener)),
      next_read_(loop),
      worker_(loop),
      election_(settings_, std::move(self), [this](const Standing& standing) {
        loop_.post([this, standing] { note(standing); });
      }) {
  resign();
}

Ensemble::~Ensemble() {
  is_closing_.raise();
  if (term_ != nullptr) term_->end();
}

Result<const cluster::State*> Ensemble::replica() const {
  if (replica_) return &replica_->state();
  return unavailable("this server has no copy of the state: {}", trouble_in(reading_));
}

Duration Ensemble::lag() const { return os::time_since_boot() - read_at_; }

Result<net::Relay*> Ensemble::relay_to_leader() {
  if (leader_link_ != nullptr) return leader_link_->relay();
  const Status trouble = standing_.contact.and_then([&] { return reading_; });
  return unavailable("No cluster leader{}{}", trouble ? "" : ": ", trouble_in(trouble));
}

void Ensemble::resign() {
  if (term_ != nullptr) std::exchange(term_, nullptr)->end();
  reader_ = std::make_shared<store::etcd::Reader>(settings_, is_closing_);
  read();
}

void Ensemble::note(Standing standing) {
  if (trouble_in(standing.contact) != trouble_in(standing_.contact)) {
    if (standing.contact) {
      log::info("etcd answers again");
    } else {
      log::warn("{}", trouble_in(standing.contact));
    }
  }
  if (standing.leader != standing_.leader && !standing.leader.empty() &&
      standing.leader != address_)
    log::info("the server at {} leads", standing.leader);
  standing_ = std::move(standing);
  election_.stand(replica_.has_value());
  keep_in_touch();
  listener_.standing_changed();
}

void Ensemble::keep_in_touch() {
  const bool is_needed = !standing_.leader.empty() && standing_.leader != address_;
  if (leader_link_ != nullptr &&
      (!is_needed || leader_link_->has_failed() || leader_link_->pass() != standing_.pass))
    std::exchange(leader_link_, nullptr).reset();
  if (is_needed && leader_link_ == nullptr)
    leader_link_ = std::make_unique<LeaderLink>(loop_, dial_(standing_.leader), standing_.pass);
}

// A read that begins after the election sees all that earlier leaders have committed.
void Ensemble::read() {
  worker_.run([reader = reader_] { return catch_up(*reader); },
              [this, won = standing_.own_term,
               began = os::time_since_boot()](Result<protocol::ClusterUpdate> update) {
                reading_ = update.and_then([&](const protocol::ClusterUpdate& news) {
                  return news.changes.empty() ? Status() : listener_.may_follow(news.counters);
                });
                if (!reading_ && reading_.error().code == Error::Code::kInvalid) {
                  listener_.cannot_follow(reading_.error());
                  return;
                }
                if (reading_) {
                  read_at_ = began;
                  apply(*std::move(update), won);
                }
                if (term_ == nullptr) next_read_.after(kBetweenReads, [this] { read(); });
              });
}

void Ensemble::apply(protocol::ClusterUpdate update, const Term& won) {
  if (!replica_) {
    replica_.emplace();
    election_.stand(true);
  }
  replica_->apply(std::move(update));
  if (won == nullptr || !won->holds()) {
    listener_.followed();
    return;
  }
  term_ = won;
  cluster::State state = std::move(*replica_).take_state();
  replica_.reset();
  reading_ = unavailable("it has yet to read the state again");
  listener_.elected(
      std::move(state),
      {store::etcd::open_writer(settings_, term_, std::exchange(reader_, nullptr)->place()),
       {term_, &term_->tenure}});
}

}  // namespace drover::server
