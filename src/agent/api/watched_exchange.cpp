// Ends streams and waits whose token has been revoked, has expired or has lost a policy.
#include "agent/api/call.h"
#include "agent/api/dispatch.h"

namespace drover::api {

namespace {

// Passes an answer on for as long as the caller has the right to it.
class WatchedExchange final : public net::Exchange,
                              public std::enable_shared_from_this<WatchedExchange> {
 public:
  // A check calls `refuse` only if the caller is known to have lost the right.
  using Check = std::function<void(std::function<void(net::Response)> refuse)>;

  WatchedExchange(net::Loop& loop, std::shared_ptr<net::Exchange> inner, Check check)
      : inner_(std::move(inner)), check_(std::move(check)), timer_(loop) {}

  void watch() {
    constexpr Duration kInterval = 2s;
    timer_.after(kInterval, [this] {
      const auto self = shared_from_this();
      watch();
      check_([weak = weak_from_this()](net::Response refusal) {
        if (const auto alive = weak.lock()) alive->cut_off(std::move(refusal));
      });
    });
  }

  void reply(net::Response response) override {
    timer_.cancel();
    if (inner_ != nullptr) std::exchange(inner_, nullptr)->reply(std::move(response));
  }
  void begin(const net::Response& head, net::Callback then) override {
    has_begun_ = true;
    if (inner_ != nullptr) inner_->begin(head, unless_cut_off(std::move(then)));
  }
  void write(std::string_view bytes, net::Callback then) override {
    if (inner_ != nullptr) inner_->write(bytes, unless_cut_off(std::move(then)));
  }
  void end() override {
    timer_.cancel();
    if (inner_ != nullptr) inner_->end();
  }
  void read(const OnMessage& then) override {
    if (inner_ != nullptr) inner_->read(then);
  }
  void on_hangup(net::Callback callback) override {
    on_hangup_ = std::move(callback);
    if (inner_ == nullptr) return;
    inner_->on_hangup([weak = weak_from_this()] {
      if (const auto self = weak.lock()) self->hang_up();
    });
  }

 private:
  net::Callback unless_cut_off(net::Callback then) {
    return [is_cut_off = is_cut_off_, then = std::move(then)] {
      if (!*is_cut_off) then();
    };
  }

  void hang_up() {
    timer_.cancel();
    if (on_hangup_) std::exchange(on_hangup_, nullptr)();
  }

  // If the answer has begun, the connection closes without the final chunk, so the client sees that
  // it was cut off.
  void cut_off(net::Response refusal) {
    *is_cut_off_ = true;
    const std::shared_ptr<net::Exchange> inner = std::exchange(inner_, nullptr);
    if (inner != nullptr && !has_begun_) inner->reply(std::move(refusal));
    hang_up();
  }

  std::shared_ptr<net::Exchange> inner_;
  Check check_;
  net::Timer timer_;
  net::Callback on_hangup_;
  bool has_begun_ = false;
  std::shared_ptr<bool> is_cut_off_ = std::make_shared<bool>();
};

}  // namespace

// silence: while no leader can be asked, the answer goes on.
void Call::watch_rights() {
  if ((!agent_.has_acls() && !is_from_task()) || sender_.kind == Sender::Kind::kLeader ||
      std::exchange(is_watched_, true))
    return;
  const net::Request question{request_.method, request_.target, request_.url, request_.headers};
  const auto again = std::make_shared<Call>(agent_, route_, sender_, question, nullptr, subject_);
  const auto check = [again](const std::function<void(net::Response)>& refuse) {
    if (again->health()) {
      const Status allowed = again->authorize();
      if (!allowed && allowed.error().code == Error::Code::kForbidden)
        refuse(net::refusal(403, allowed.error().message));
    } else if (const Result<net::Relay*> leader = way_to_leader(again->agent_)) {
      net::Request request = again->request_;
      request.headers[kVettingHeader] = kVettingAgain;
      again->mark_for_leader(request);
      (*leader)->ask(std::move(request), net::on_answer([refuse](net::Response answer) {
                       if (answer.status == 403) refuse(std::move(answer));
                     }));
    }
  };
  const auto watched = std::make_shared<WatchedExchange>(agent_.loop, std::move(exchange_), check);
  watched->watch();
  exchange_ = watched;
}

}  // namespace drover::api
