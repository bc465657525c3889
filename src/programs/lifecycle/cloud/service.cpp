#include "programs/lifecycle/cloud/service.h"

#include <csignal>

#include "base/overloaded.h"
#include "core/protocol/stored_hooks.h"
#include "io/net/http_server.h"
#include "io/net/listener.h"
#include "io/os/lock.h"
#include "io/os/log.h"
#include "io/os/service_manager.h"
#include "io/os/system.h"
#include "io/store/committer.h"
#include "programs/lifecycle/cloud/metrics.h"
#include "programs/lifecycle/cloud/status.h"

namespace drover::cloud {
namespace {

Result<hooks::Reply> as_reply(const Status& status) {
  return status.map([] { return hooks::Reply(); });
}

class Service {
 public:
  Service(const ServiceConfig& config, aws::Account& account, Target& target,
          std::unique_ptr<store::Store> store, std::vector<hooks::Record> records)
      : config_(config),
        target_(target),
        scaling_(account),
        balancers_(account, config.balancers),
        handler_(config.hooks, std::move(records), os::random_seed()),
        committer_(loop_, std::move(store), store::Committer::OnFailure::kRetry,
                   [](const Error& error) {
                     log::error(
                         "cannot store, so messages stay in the queue; hooks are still held: {}",
                         error.message);
                   }),
        intake_(loop_, config.intake,
                {std::bind_front(&Service::take, this), [this] { metrics_.count_unreadable(); },
                 std::bind_front(&Service::on_refusal, this)},
                account, scaling_, target) {}

  Status run() {
    const auto listener = TRY(net::Listener::open(
        loop_, {.where = config_.metrics, .most = 256}, [this](net::Listener::Arrival arrival) {
          net::serve_http(loop_, std::move(arrival), std::make_shared<net::HttpService>(),
                          [this](const net::Request& request, const auto& exchange) {
                            exchange->reply(respond_to(request));
                          });
        }));
    const std::string address = net::Endpoint{config_.metrics.host, listener->port()}.text();
    TRY(os::write_file_durably(config_.data_dir / kAddressFile, address));
    log::info("serving metrics and status on {}, with data in {}", address,
              config_.data_dir.native());
    std::signal(SIGPIPE, SIG_IGN);
    for (const int signal : {SIGINT, SIGTERM}) {
      loop_.on_signal(signal, [this] {
        service_manager_.say_stopping();
        log::info("exiting; each hook lasts for its heartbeat timeout");
        loop_.stop();
      });
    }
    advance();
    intake_.start();
    service_manager_.say_ready();
    loop_.run();
    aborted().raise();
    return ending_;
  }

 private:
  void take(const std::vector<hooks::Notice>& notices, net::Callback then) {
    for (const hooks::Notice& notice : notices) handler_.receive(notice, now().steady);
    advance();
    committer_.gate().hold([then = std::move(then)](bool is_durable) {
      if (is_durable) then();
    });
  }

  void on_refusal(const Error& error) {
    if (std::ranges::any_of(handler_.terminations(),
                            [](const auto& each) { return each.second.record().is_held(); }))
      return;
    ending_ = Failure(error);
    loop_.stop();
  }

  void advance() {
    const hooks::Output output = handler_.advance(now().steady);
    if (!output.changes.empty()) committer_.write(protocol::encode_changes(output));
    metrics_.time_outages(handler_, now().steady);
    for (const hooks::News& news : output.news) spread(news);
    for (const hooks::Call& call : output.calls) make(call);
    if (const std::optional<Instant> wake = handler_.wake_at()) alarm_.within(*wake - now().steady);
  }

  void spread(const hooks::News& news) {
    constexpr std::size_t kMostEventsWaiting = 5000;
    log::write(news.is_bad() ? log::Level::kWarn : log::Level::kInfo,
               fmt::format("{}: {}", news.about.instance, news.message));
    metrics_.count(news);
    if (events_.unfinished() >= kMostEventsWaiting) return;
    events_.run([this, news] { return target_.announce(news); },
                [](const Status& sent) {
                  if (!sent) log::debug("an event is dropped: {}", sent.error().message);
                });
  }

  void make(const hooks::Call& call) {
    using namespace hooks;
    Lane& lane = *match(
        call.what, [&](const Heartbeat&) { return &heartbeats_; },
        [&](const Complete&) { return &heartbeats_; }, [&](const ReadTerms&) { return &terms_; },
        [&](const NodeRequest&) { return &requests_; },
        [&](const RemoveNode&) { return &requests_; },
        [&](const Deregister&) { return &deregistrations_; },
        [&](const ReadPoolState&) { return &pools_; });
    lane.run([this, call] { return carry_out(call); },
             [this, call](const Result<Reply>& reply) {
               if (!reply) log::debug("{}: {}", call.instance, reply.error().message);
               metrics_.count(call, reply.has_value());
               handler_.answer(call, reply, now().steady);
               alarm_.within(0s);  // Answers that come together share a step.
             });
  }

  // Runs on a lane's thread.
  Result<hooks::Reply> carry_out(const hooks::Call& call) {
    using namespace hooks;
    using Answer = Result<Reply>;
    return match(
        call.what, [&](const Heartbeat& beat) { return as_reply(scaling_.heartbeat(beat.hook)); },
        [&](const Complete& end) { return as_reply(scaling_.complete(end)); },
        [&](const ReadTerms& read) -> Answer { return TRY(scaling_.terms_of(read.hook)); },
        [&](const NodeRequest& request) -> Answer {
          return TRY(target_.request(call.instance, request, call.asked_at));
        },
        [&](const RemoveNode&) { return as_reply(target_.remove(call.instance, call.asked_at)); },
        [&](const Deregister& leave) -> Answer {
          return TRY(balancers_.deregister(call.instance, leave.since, call.asked_at));
        },
        [&](const ReadPoolState&) -> Answer {
          return TRY(scaling_.pool_state_of(call.instance, call.asked_at));
        });
  }

  [[nodiscard]] net::Response respond_to(const net::Request& request) const {
    const StringMap plain{{"Content-Type", "text/plain; charset=utf-8"}};
    if (request.method != "GET") return {405, plain, "only GET is served\n"};
    if (request.url.path == "/healthz") return {200, plain, "ok\n"};
    if (request.url.path == "/status")
      return {200, {{"Content-Type", "application/json"}}, status_json(handler_, now())};
    if (request.url.path != "/metrics")
      return {404, plain, "there are /metrics, /status and /healthz\n"};
    const std::size_t calls = heartbeats_.unfinished() + terms_.unfinished() +
                              requests_.unfinished() + deregistrations_.unfinished() +
                              pools_.unfinished();
    return {200,
            {{"Content-Type", "text/plain; version=0.0.4"}},
            metrics_.text(handler_, calls, now().steady)};
  }

  const ServiceConfig& config_;
  Target& target_;
  aws::AutoScaling scaling_;
  aws::Balancers balancers_;
  hooks::Handler handler_;
  Metrics metrics_{now().steady};
  Status ending_;
  os::ServiceManager service_manager_;
  net::Loop loop_;
  net::Alarm alarm_{loop_, [this] { advance(); }};
  store::Committer committer_;
  Intake intake_;
  Lane heartbeats_{loop_, 16};
  Lane terms_{loop_, 1};
  Lane requests_{loop_, 8};
  Lane deregistrations_{loop_, 2};
  Lane pools_{loop_, 1};
  Lane events_{loop_, 1};
};

}  // namespace

Status serve(const ServiceConfig& config, aws::Account& account, Target& target) {
  TRY(os::make_directory(config.data_dir, 0700));
  const os::Fd lock = TRY(os::lock_folder(config.data_dir, "handler"));
  std::unique_ptr<store::Store> store = TRY(store::open_sqlite(config.data_dir / "hooks.db"));
  std::vector<hooks::Record> records = TRY(protocol::decode_hooks(TRY(store->load())));
  return Service(config, account, target, std::move(store), std::move(records)).run();
}

}  // namespace drover::cloud
