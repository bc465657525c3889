#include "core/protocol/node_host.h"

#include <algorithm>
#include <utility>

#include "base/overloaded.h"
#include "base/probe.h"
#include "core/protocol/pieces.h"
#include "model/settings.h"

namespace drover::protocol {
namespace {

constexpr Duration kFirstBackOff = 50ms;
constexpr Duration kLongestHold = 10s;

}  // namespace

NodeHost::NodeHost(Config config, std::vector<node::Record> records, std::uint64_t seed,
                   durable::Gate& gate, Shell& shell)
    : gate_(gate),
      shell_(shell),
      random_(seed),
      runner_(std::move(config.runner), std::move(records), random_.next(), shell.now()),
      secret_(std::move(config.secret)),
      join_token_(std::move(config.join_token)),
      piece_size_(config.piece_size),
      servers_(std::move(config.servers)),
      instance_(Uuid::generate(random_)),
      last_awake_(shell.now().steady) {}

void NodeHost::start() {
  sensed_ = runner_.node().conditions;
  if (!runner_.is_idle()) runner_.hold_starts(last_awake_ + kLongestHold);
  // These follow from what is already stored, and must be done before any order is heard.
  const node::Runner::Output output = runner_.take_output();
  if (!output.changes.empty()) shell_.store(output);
  for (const node::Effect& effect : output.effects) shell_.carry_out(effect);
  runner_.note_no_server(last_awake_, shell_.now());
  tick();
}

Duration NodeHost::silence_limit() const { return std::max<Duration>(2 * half_ttl(), 1s); }

// Call this first for every event. one-holder: an agent that was frozen may have been declared
// lost, so it trusts neither its old orders nor those that are waiting to be read.
Now NodeHost::wake_up() {
  const Now now = shell_.now();
  if (now.steady - std::exchange(last_awake_, now.steady) > silence_limit())
    runner_.hold_starts(now.steady + kLongestHold);
  if (has_connection() && now.steady - last_heard_ >= silence_limit())
    disconnect(fmt::format("no answer for {}", format_duration(silence_limit())));
  return now;
}

void NodeHost::change(const std::function<void(node::Runner&, Now)>& request) {
  const std::shared_ptr<const model::Node> before = runner_.description();
  request(runner_, wake_up());
  flush();
  if (runner_.description() == before) return;
  gate_.hold([this](bool) { send_description(); });
}

void NodeHost::send_description() {
  send(NodeChanged{runner_.node(), runner_.termination_notice(shell_.now())});
}

void NodeHost::sense(model::Conditions conditions) {
  sensed_ = std::move(conditions);
  report_conditions();
}

// Conditions bypass the gate, since the store may be what is stuck.
void NodeHost::report_conditions() {
  model::Conditions conditions = sensed_;
  if (!storable_) conditions.unfit = storable_.error().message;
  if (conditions == runner_.node().conditions) return;
  runner_.set_conditions(conditions);
  send_description();
  schedule();
}

void NodeHost::hear(node::RunId id, const node::RunEvent& event) {
  runner_.handle(id, event, wake_up());
  flush();
}

void NodeHost::hear(const node::CheckId& id, node::CheckResult result) {
  if (runner_.checked(id, std::move(result), wake_up())) flush();
}

void NodeHost::hear(Uuid alloc, const node::Rendered& news) {
  runner_.rendered(alloc, news, wake_up());
  flush();
}

void NodeHost::hear(Uuid alloc, const node::SetupEvent& event) {
  runner_.handle(alloc, event, wake_up());
  flush();
}

void NodeHost::hear(const node::CallId& id, const node::Reply& reply) {
  runner_.replied(id, reply, wake_up());
  flush();
}

void NodeHost::leave(model::Urgency urgency) {
  disconnect("");
  link_ = Link::kLeft;
  runner_.stop_everything(urgency, wake_up());
  flush();
}

void NodeHost::tick() {
  const Now now = wake_up();
  if (const auto due = runner_.wake_at(); due && *due <= now.steady) runner_.tick(now);
  flush();
  send_reports();
  if (link_ == Link::kWaiting && next_dial_ <= now.steady) connect();
  if (has_connection() && next_beat_ <= now.steady) {
    next_beat_ = now.steady + half_ttl();
    send(Heartbeat{});
  }
  schedule();
}

// Reports wait until the whole Hello has been sent, since the Hello is older.
void NodeHost::send_reports() {
  if (unsent_.empty() || !rest_of_hello_.empty()) return;
  std::deque<model::Report> latest;
  for (auto& [id, report] : std::exchange(unsent_, {})) latest.push_back(std::move(report));
  while (!latest.empty()) send(Reports{take_piece(latest, piece_size_)});
}

void NodeHost::schedule() {
  std::optional<Instant> next = runner_.wake_at();
  pull_forward(next, last_awake_ + half_ttl());
  if (link_ == Link::kWaiting) pull_forward(next, next_dial_);
  if (has_connection()) pull_forward(next, std::min(next_beat_, last_heard_ + silence_limit()));
  shell_.tick_within(*next - shell_.now().steady);
}

// Reports from before this moment are not sent, since the Hello covers them.
void NodeHost::connect() {
  link_ = Link::kStoring;
  unsent_.clear();
  Hello hello{.secret = secret_,
              .instance = instance_,
              .cluster = runner_.membership().cluster,
              .reports = runner_.full_report(),
              .join_token = join_token_,
              .orders_version = runner_.membership().orders_version,
              .takes_pieces = true};
  auto dial = [this, attempt = ++attempt_, hello = std::move(hello)](bool) mutable {
    if (attempt != attempt_ || link_ != Link::kStoring) return;
    link_ = Link::kGreeting;
    line_ = {};
    last_heard_ = shell_.now().steady;
    next_beat_ = last_heard_ + half_ttl();
    back_off_ = std::min(std::max(2 * back_off_, kFirstBackOff), half_ttl());
    const Duration jitter(random_.below(back_off_.count() / 2));
    next_dial_ = last_heard_ + (back_off_ - jitter) / servers_.size();
    shell_.dial(servers_.next());
    hello.node = runner_.node();
    hello.termination = runner_.termination_notice(shell_.now());
    rest_of_hello_.assign(std::make_move_iterator(hello.reports.begin()),
                          std::make_move_iterator(hello.reports.end()));
    hello.reports = take_piece(rest_of_hello_, piece_size_);
    hello.has_more_pieces = !rest_of_hello_.empty();
    if (hello.has_more_pieces) hello.version = kProtocolVersion;
    send(std::move(hello));
    schedule();
  };
  // A node that cannot store must still be heard from, and be told what to stop.
  if (storable_) {
    gate_.hold(std::move(dial));
  } else {
    dial(false);
  }
}

void NodeHost::disconnect(const std::string& why) {
  if (!has_connection()) return;
  if (is_joined()) runner_.note_no_server(last_heard_, shell_.now());
  link_ = Link::kWaiting;
  shell_.hang_up(why);
  rest_of_hello_.clear();
  orders_so_far_ = {};
  schedule();
}

void NodeHost::send(NodeMessage message) {
  if (has_connection()) shell_.send(line_.seal(std::move(message)));
}

void NodeHost::received(std::string_view bytes) {
  const Now now = wake_up();
  if (!has_connection()) return;
  const Status status = line_.open(bytes).and_then([&](std::optional<ServerMessage> message) {
    return message ? handle(*message, now) : Status();
  });
  if (!status) disconnect(status.error().message);
  flush();
}

Status NodeHost::take_orders(model::Orders piece, Now now) {
  if (!is_joined()) return invalid("orders came before a welcome");
  const bool is_last = !piece.has_more_pieces;
  add_piece(orders_so_far_, std::move(piece));
  if (is_last) return runner_.obey(std::exchange(orders_so_far_, {}), now);
  probe<"orders come in pieces">();
  send(NextPiece{});
  return {};
}

Status NodeHost::handle(ServerMessage& message, Now now) {
  last_heard_ = now.steady;
  return match(
      message,
      [&](const model::Welcome& welcome) -> Status {
        if (welcome.heartbeat_ttl < model::kShortestTtl ||
            welcome.heartbeat_ttl > model::kLongestTtl)
          return invalid("the server's heartbeat TTL is out of range");
        runner_.join(welcome);
        next_beat_ = std::min(next_beat_, now.steady + half_ttl());
        runner_.note_no_server(std::nullopt, now);
        link_ = Link::kJoined;
        shell_.welcomed();
        return {};
      },
      [&](const Refusal& refusal) -> Status {
        servers_.redirect(refusal.servers);
        return invalid("refused: {}", refusal.reason);
      },
      [&](const Servers& servers) {
        servers_.learn(servers);
        return Status();
      },
      [&](model::Orders& orders) { return take_orders(std::move(orders), now); },
      [&](const NextPiece&) -> Status {
        if (rest_of_hello_.empty()) return invalid("the Hello has no more pieces");
        std::vector<model::Report> piece = take_piece(rest_of_hello_, piece_size_);
        send(Reports{std::move(piece), !rest_of_hello_.empty()});
        send_reports();
        return {};
      },
      [&](const Heartbeat&) {
        back_off_ = {};  // The connection has lasted.
        return Status();
      },
      [&](const Relayed& part) { return shell_.relayed(part.bytes); });
}

void NodeHost::flush() {
  node::Runner::Output output = runner_.take_output();
  if (!output.changes.empty()) shell_.store(output);
  // silence: a lease must not run out because the store is full or slow.
  std::erase_if(output.effects, [&](const node::Effect& effect) {
    const auto* call = std::get_if<node::CallVault>(&effect);
    if (call != nullptr && call->is_renewal) shell_.carry_out(effect);
    return call != nullptr && call->is_renewal;
  });
  if (!output.changes.empty() || !output.effects.empty()) {
    awaiting_store_.push_back(std::move(output.effects));
    gate_.hold([this, attempt = attempt_, reports = std::move(output.reports)](bool) mutable {
      release(attempt, std::move(reports));
    });
  }
  schedule();
}

void NodeHost::release(std::uint64_t attempt, std::vector<model::Report> reports) {
  storable_ = {};
  report_conditions();
  const std::vector<node::Effect> effects = std::move(awaiting_store_.front());
  awaiting_store_.pop_front();
  if (attempt == attempt_ && !reports.empty()) {
    for (model::Report& report : reports) unsent_[report.id] = std::move(report);
    shell_.tick_within(0s);
  }
  for (const node::Effect& effect : effects) {
    // A time limit that is already due is dropped, since it would leave no grace. The running agent
    // stops the task instead.
    const auto* limit = std::get_if<node::LimitRun>(&effect);
    if (limit == nullptr || !limit->timetable || limit->timetable->signal_at > shell_.now().steady)
      shell_.carry_out(effect);
  }
}

// A full disk must not keep work from stopping, least of all the task that filled it. So stops go
// ahead without the store; the shim keeps their timetable, and a repeat does no harm.
void NodeHost::store_failed(const Error& error) {
  storable_ = unavailable("the client cannot store its state: {}", error.message);
  for (const std::vector<node::Effect>& effects : awaiting_store_) {
    for (const node::Effect& effect : effects) {
      if (!std::holds_alternative<node::StopRun>(effect) &&
          !std::holds_alternative<node::CallOffStart>(effect) &&
          !std::holds_alternative<node::CallOffSetUp>(effect))
        continue;
      probe<"a stop goes ahead though the node cannot store">();
      shell_.carry_out(effect);
    }
  }
  report_conditions();
  if (link_ == Link::kStoring) connect();
}

}  // namespace drover::protocol
