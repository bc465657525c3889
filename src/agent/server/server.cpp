#include "agent/server/server.h"

#include <algorithm>

#include "agent/server/news.h"
#include "core/cluster/keyring/keys.h"
#include "core/cluster/restores/comparison.h"
#include "core/cluster/variables/requests.h"
#include "io/os/log.h"
#include "io/os/system.h"

namespace drover::server {
namespace {

Result<cluster::State> load_state(store::Store& store) {
  return protocol::decode_cluster(TRY(store.load()));
}

void discard_variables(cluster::State& state, const Cipher& cipher) {
  if (const std::size_t count = cluster::discard_sealed_variables(state, cipher, os::wall_time());
      count > 0)
    log::warn("discarded {} that this key does not open",
              count_of(static_cast<std::int64_t>(count), "variable"));
}

}  // namespace

Server::Server(net::Loop& loop, Settings settings)
    : loop_(loop),
      settings_(std::move(settings)),
      events_(settings_.events_kept),
      next_term_(loop),
      reviewer_(loop, 1, net::Worker::AtEnd::kDropWaiting) {}

// End the term first, so that closing does not wait for a commit in progress.
void Server::close() {
  ensemble_.reset();
  retire(unavailable("the server is exiting").value());
}

Status Server::start_alone(const os::Path& file) {
  const auto checked = [&](auto result) {
    return store::with_recovery(std::move(result), file,
                                "move that file away, start the server again, and run `drover "
                                "operator snapshot restore`. The nodes keep their work meanwhile");
  };
  const std::shared_ptr<store::Store> store = TRY(checked(store::open_sqlite(file)));
  return lead_alone(TRY(checked(load_state(*store))), store);
}

Status Server::lead_alone(cluster::State state, const std::shared_ptr<store::Store>& store) {
  const cluster::Ref<cluster::SealedVariable> sample =
      settings_.discards_variables ? nullptr : cluster::any_variable(state);
  settings_.cluster.cipher = TRY(read_key(settings_.key_file, sample != nullptr));
  if (sample != nullptr && !cluster::unseal(state, *sample, settings_.cluster.cipher))
    return invalid("{} is not the key that the store's variables were sealed with{}",
                   settings_.key_file.path.native(), kIfKeyIsLost);
  lead(std::move(state), {store, nullptr});
  return {};
}

Status Server::start_with_others(store::etcd::Settings etcd, Ensemble::Dial dial,
                                 std::function<void(const Error&)> give_up) {
  settings_.cluster.cipher = TRY(read_key(settings_.key_file, false));
  const auto check_key = [this, own = cluster::fingerprint_of(config().cipher)](
                             const cluster::Counters& counters) -> Status {
    if (counters.key_fingerprint == own || settings_.discards_variables) return {};
    return invalid(
        "{} is not this cluster's key to the variables: its fingerprint is {}, and theirs {}{}",
        settings_.key_file.path.native(), own, counters.key_fingerprint, kIfKeyIsLost);
  };
  const auto note_standing = [this] {
    if (!health()) return;
    host().introduce(addresses(), ensemble_->standing().pass);
    // Nodes learn whether ACLs are on only when they connect, so a change ends the term.
    if (has_acls() != config().has_acls)
      leader_->fail(unavailable("ACLs have been turned on or off").value());
  };
  ensemble_ = std::make_unique<Ensemble>(
      loop_, std::move(etcd), settings_.self, std::move(dial),
      Ensemble::Listener{check_key, std::move(give_up), [this] { notify_if_changed(); },
                         note_standing,
                         [this](cluster::State state, WriteLease write_lease) {
                           log::info("this server leads");
                           lead(std::move(state), std::move(write_lease));
                         }});
  return {};
}

Status Server::health() const { return leader_ == nullptr ? Failure(absence_) : leader_->health(); }

Status Server::readable() const {
  if (!follows()) return health();
  return ensemble_->replica().map([](const cluster::State*) {});
}

const cluster::State& Server::state() const {
  return follows() ? *ensemble_->replica().value() : leader_->host().cluster().state();
}

std::vector<Server::Member> Server::members() const {
  return ensemble_ == nullptr ? std::vector{self()} : ensemble_->standing().members;
}

protocol::Servers Server::addresses() const {
  protocol::Servers servers{ensemble_ == nullptr ? self().address : ensemble_->standing().leader,
                            {}};
  if (ensemble_ != nullptr && (servers.leader == self().address) != (leader_ != nullptr))
    servers.leader = leader_ == nullptr ? "" : self().address;
  for (const Member& member : members()) {
    if (member.is_alive && member.address != servers.leader)
      servers.followers.push_back(member.address);
  }
  return servers;
}

bool Server::has_acls() const {
  return self().has_acls || (ensemble_ != nullptr &&
                             std::ranges::any_of(ensemble_->standing().members, &Member::has_acls));
}

void Server::lead(cluster::State state, WriteLease write_lease) {
  settings_.cluster.has_acls = has_acls();
  events_.begin_after(state.counters().index);
  if (settings_.discards_variables) discard_variables(state, config().cipher);
  cluster::give_up_lost_keys(state, config().cipher, os::wall_time());
  leader_ = std::make_unique<Leader>(
      loop_, reviewer_, std::move(state), config(), std::move(write_lease),
      Leader::Listener{std::bind_front(&Server::note_changes, this),
                       [this] { notify_if_changed(); }, std::bind_front(&Server::step_down, this),
                       settings_.serve,
                       [audit = settings_.audit](const std::string& peer, const model::Node& node,
                                                 const Error& error) {
                         if (audit != nullptr && error.code == Error::Code::kForbidden)
                           audit_refusal(*audit, peer, node, error);
                       }});
  if (ensemble_ != nullptr) host().introduce(addresses(), ensemble_->standing().pass);
  if (host().cluster().state().is_held())
    log_holds({{0, {.after = host().cluster().state().restoration()}}});
}

void Server::retire(const Error& reason) {
  absence_ = reason;
  std::exchange(leader_, nullptr).reset();
  events_.cut_off_readers();
  notify();
}

void Server::step_down(const Error& error) {
  log::error("{}; it {}", error.message, ensemble_ == nullptr ? "will reload it" : "steps down");
  next_term_.cancel();
  if (ensemble_ == nullptr) {
    reload_soon(leader_->write_lease().store);
  } else {
    ensemble_->resign();
  }
  retire(error);
}

void Server::reload_soon(const std::shared_ptr<store::Store>& store) {
  next_term_.after(1s, [this, store] {
    const Status loaded = load_state(*store).and_then(
        [&](cluster::State state) { return lead_alone(std::move(state), store); });
    if (loaded) return;
    log::error("the server cannot reload its state: {}", loaded.error().message);
    reload_soon(store);
  });
}

Status Server::restore(RestoreRequest request, Restored done) {
  server::Snapshot& snapshot = request.snapshot;
  const auto sample = std::ranges::find_if(snapshot.records, [](const cluster::Record& record) {
    return cluster::as<cluster::SealedVariable>(record) != nullptr;
  });
  const cluster::Counters& present = host().cluster().state().counters();
  cluster::Counters& counters = snapshot.counters;
  if (!request.discards_variables && sample != snapshot.records.end() &&
      counters.key_fingerprint != present.key_fingerprint)
    return invalid(
        "the snapshot's variables were sealed with another key than {}: its fingerprint is {}, and "
        "this one's {}{}",
        settings_.key_file.path.native(), counters.key_fingerprint, present.key_fingerprint,
        kIfKeyIsLost);
  counters = cluster::counters_after_restore(counters, present);
  const cluster::Restoration restoration{.era = {os::random_seed(), os::random_seed()},
                                         .saved_at = snapshot.saved_at,
                                         .earlier_eras = cluster::eras_of(this->state())};
  // Another cluster's state, such as that of a new server, says nothing of what has changed since.
  const auto outgoing = std::make_shared<std::vector<cluster::Record>>();
  if (counters.cluster == present.cluster) *outgoing = this->state().records();
  const auto state = std::make_shared<std::optional<cluster::State>>();
  leader_->hand_over(
      [state, restoration, outgoing, cipher = config().cipher,
       request = std::make_shared<RestoreRequest>(std::move(request))](store::Store& store) {
        const server::Snapshot saved = std::move(request->snapshot);
        cluster::State& restored = state->emplace(saved.counters, saved.records);
        if (request->discards_variables) discard_variables(restored, cipher);
        cluster::mark_restored(restored, restoration, os::wall_time());
        if (!outgoing->empty())
          cluster::compare_with_outgoing(restored, cluster::State({}, std::exchange(*outgoing, {})),
                                         request->token);
        std::ignore = restored.take_changes();
        return store.replace(protocol::encode_whole(restored.counters(), restored.records()));
      },
      [this, state, done = std::move(done)](const Status& stored) {
        const auto go_on = std::make_shared<net::Callback>([this, state, stored] {
          if (!stored) {
            step_down(unavailable("the server cannot store its state: {}", stored.error().message)
                          .value());
            return;
          }
          WriteLease write_lease = leader_->write_lease();
          retire(unavailable("a snapshot has been restored").value());
          lead(std::move(**state), std::move(write_lease));
        });
        // way-out: an answer waits for the audit log, whose disk may hang.
        next_term_.after(5s, [go_on] { (*go_on)(); });
        done(stored, [this, weak = std::weak_ptr(go_on)] {
          if (const auto step = weak.lock(); step != nullptr && leader_ != nullptr)
            next_term_.after(0s, [step] { (*step)(); });
        });
      });
  return {};
}

net::Callback Server::note_changes(const cluster::Changes& changes) {
  const cluster::State& state = host().cluster().state();
  log_holds(changes);
  return [this, entries = Ledger::of(changes),
          events = std::make_shared<std::vector<Event>>(events_of(state, changes)),
          audit = settings_.audit == nullptr ? nullptr
                                             : audit_changes(*settings_.audit, state, changes)] {
    if (audit) audit();
    ledger_.add(entries);
    log_node_events(*events);
    events_.publish(std::move(*events));
  };
}

Server::WatchId Server::watch(std::function<bool()> check) {
  watches_[++last_watch_] = std::move(check);
  return last_watch_;
}

void Server::notify_if_changed() {
  const model::Index index = readable() ? state().counters().index : 0;
  if (std::exchange(notified_index_, index) != index) notify();
}

void Server::notify() {
  // A check may send an answer, which may remove other watches, so the map is moved aside
  // meanwhile.
  auto waiting = std::exchange(watches_, {});
  std::erase_if(waiting, [](const auto& entry) { return entry.second(); });
  watches_.merge(waiting);
}

void Server::accept(std::unique_ptr<net::Channel> channel, protocol::ServerHost::Proof proof) {
  if (health()) {
    leader_->accept(std::move(channel), proof);
  } else {
    turn_away(std::move(channel));
  }
}

// The channel stays open for a second, because closing it with the greeting unread might lose the
// refusal.
void Server::turn_away(std::unique_ptr<net::Channel> channel) {
  if (ensemble_ == nullptr) return;
  channel->send(protocol::LineToNode().seal(protocol::Refusal{"it does not lead", addresses()}));
  channel->listen([](std::string_view) {}, [](const std::string&) {});
  loop_.after(1s, [kept = std::shared_ptr(std::move(channel))] {});
}

}  // namespace drover::server
