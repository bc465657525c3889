#include "io/net/relay.h"

#include <algorithm>
#include <cctype>

#include "base/codec.h"
#include "base/overloaded.h"

namespace drover::net {
namespace relay {

// These messages go from the requesting end to the answering end.
struct Ask {
  std::string method;
  std::string target;
  StringMap headers;
  std::string body;
};
struct More {};  // Acknowledges the previous part, and asks for the next.
struct Cancel {};
// These messages go from the answering end to the requesting end.
struct Head {
  int status = 0;
  StringMap headers;
  std::optional<std::string> body;  // Absent if pieces follow.
};
struct Piece {
  std::string bytes;
};
struct End {
  bool is_whole = false;
};
// For a WebSocket: the end that answers wants one message, and the other sends it.
struct Listen {};
struct Said {
  std::string message;
};
using Part = std::variant<Ask, More, Cancel, Head, Piece, End, Listen, Said>;
struct Frame {
  std::uint64_t exchange = 0;  // Numbered by the end that asks.
  Part part;
};
LAYOUT(Ask, FIELD(1, method), FIELD(2, target), FIELD(3, headers), FIELD(4, body))
LAYOUT(More)
LAYOUT(Cancel)
LAYOUT(Head, FIELD(1, status), FIELD(2, headers), FIELD(3, body))
LAYOUT(Piece, FIELD(1, bytes))
LAYOUT(End, FIELD(1, is_whole))
LAYOUT(Listen)
LAYOUT(Said, FIELD(1, message))
VARIANT_LAYOUT(Part, Ask, More, Cancel, Head, Piece, End, Listen, Said)
LAYOUT(Frame, FIELD(1, exchange), FIELD(2, part))

}  // namespace relay

namespace {

using namespace relay;

constexpr std::size_t kPieceSize = 256U << 10U;
constexpr std::size_t kMostExchanges = 32768;
// Request bodies are sent whole, and heartbeats wait behind them. Once this many bytes are
// unanswered, only small bodies are accepted.
constexpr std::size_t kMostBytesUnanswered = 32U << 20U;
constexpr std::size_t kSmallBody = 4096;

bool is_header_name(const std::string& name) {
  return std::ranges::all_of(name,
                             [](unsigned char c) { return std::isalnum(c) != 0 || c == '-'; });
}

// An exchange whose sender is at the other end.
class Answer final : public Exchange, public std::enable_shared_from_this<Answer> {
 public:
  Answer(std::weak_ptr<Relay::Hub> hub, std::uint64_t id) : hub_(std::move(hub)), id_(id) {}
  Answer(const Answer&) = delete;
  Answer& operator=(const Answer&) = delete;
  ~Answer() override { finish(End{false}); }

  void reply(Response response) override {
    if (response.body.size() <= kPieceSize) {
      finish(Head{response.status, std::move(response.headers), std::move(response.body)});
      return;
    }
    body_ = std::move(response.body);
    unsent_ = body_;
    begin(response, [this] { end(); });
  }
  void begin(const Response& head, Callback then) override {
    send(Head{head.status, head.headers, {}}, std::move(then));
  }
  void write(std::string_view bytes, Callback then) override {
    body_ = bytes;
    unsent_ = body_;
    go_on(std::move(then));
  }
  void end() override { finish(End{true}); }
  void read(const OnMessage& then) override;
  void on_hangup(Callback callback) override { on_hangup_ = std::move(callback); }

  [[nodiscard]] bool is_over() const { return hub_.expired(); }
  void go_on(Callback then) {
    if (unsent_.empty()) {
      then();
      return;
    }
    const std::string_view piece = unsent_.substr(0, kPieceSize);
    unsent_.remove_prefix(piece.size());
    send(Piece{std::string(piece)}, std::move(then));
  }
  void hang_up() {
    hub_.reset();
    if (on_hangup_) std::exchange(on_hangup_, nullptr)();
  }

 private:
  void send(decltype(Frame::part) part, Callback then);
  void finish(decltype(Frame::part) part);

  std::weak_ptr<Relay::Hub> hub_;  // Empty once the exchange has ended.
  std::uint64_t id_;
  std::string body_;
  std::string_view unsent_;
  Callback on_hangup_;
};

}  // namespace

class Relay::Hub : public std::enable_shared_from_this<Hub> {
 public:
  Hub(Loop& loop, std::string peer, Send send, HttpHandler handler)
      : loop_(loop), peer_(std::move(peer)), send_(std::move(send)), handler_(std::move(handler)) {}

  void send(const Frame& frame) { send_(to_bytes(frame)); }

  void ask(Request request, std::shared_ptr<Exchange> exchange) {
    const std::size_t size = request.body.size();
    if (size > kSmallBody && *bytes_unanswered_ > kMostBytesUnanswered) {
      exchange->reply(try_again(503, "too many large requests are on their way to " + peer_));
      return;
    }
    *bytes_unanswered_ += size;
    const std::shared_ptr<void> burden(
        nullptr, [total = bytes_unanswered_, size](void*) { *total -= size; });
    const std::uint64_t id = ++last_id_;
    exchange->on_hangup([weak = weak_from_this(), id, size] {
      const auto self = weak.lock();
      Asked* asked = self ? lookup(self->asked_, id) : nullptr;
      // A large body is still in transit after a hangup, so it counts against the limit until it is
      // answered.
      if (asked == nullptr || (size > kSmallBody && asked->stage == Stage::kAsked)) return;
      self->asked_.erase(id);
      self->send({id, Cancel{}});
    });
    asked_[id] = {std::move(exchange), request.method == "GET", burden};
    send({id, Ask{std::move(request.method), std::move(request.target), std::move(request.headers),
                  std::move(request.body)}});
  }

  Status receive(Frame frame) {
    const std::uint64_t id = frame.exchange;
    return match(
        frame.part, [&](Ask& ask) { return serve(id, std::move(ask)); },
        [&](More&) {
          Served* served = lookup(served_, id);
          if (served != nullptr && served->on_more) std::exchange(served->on_more, nullptr)();
          return Status();
        },
        [&](Said& said) {
          Served* served = lookup(served_, id);
          if (served != nullptr && served->on_said)
            std::exchange(served->on_said, nullptr)(std::move(said.message));
          return Status();
        },
        [&](Cancel&) {
          if (const auto entry = served_.extract(id)) hang_up(entry.mapped());
          return Status();
        },
        [&](auto& part) { return asked_.contains(id) ? pass_on(id, std::move(part)) : Status(); });
  }

  void await_more(std::uint64_t id, Callback then) { served_.at(id).on_more = std::move(then); }
  void await_message(std::uint64_t id, std::function<void(std::string)> then) {
    served_.at(id).on_said = std::move(then);
  }
  void forget(std::uint64_t id) { served_.extract(id); }

  void shut() {
    send_ = [](const std::string&) {};
    for (const auto& [id, served] : std::exchange(served_, {})) hang_up(served);
    for (const auto& [id, asked] : std::exchange(asked_, {})) {
      if (asked.stage != Stage::kAsked) continue;
      const std::string message = "the connection to " + peer_ + " was lost";
      asked.exchange->reply(
          asked.is_read ? try_again(503, message)
                        : refusal(503, message + "; the request may or may not have taken effect"));
    }
  }

 private:
  enum class Stage : std::uint8_t { kAsked, kWriting, kReady };
  struct Asked {
    std::shared_ptr<Exchange> exchange;
    bool is_read = false;
    std::shared_ptr<void> burden{};  // Counts the body as unanswered while it is held.
    Stage stage = Stage::kAsked;
    bool has_begun = false;  // Its head has been passed on.
  };
  struct Served {
    std::weak_ptr<Answer> answer;
    Callback on_more{};  // Keeps the answer alive.
    std::function<void(std::string)> on_said{};
  };

  static void hang_up(const Served& served) {
    if (const auto answer = served.answer.lock()) answer->hang_up();
  }

  Status serve(std::uint64_t id, Ask ask) {
    Url url = TRY(parse_url(ask.target));
    if (served_.contains(id)) return invalid("a relayed request came twice");
    const auto answer = std::make_shared<Answer>(weak_from_this(), id);
    served_[id] = {answer};
    if (served_.size() > kMostExchanges) {
      answer->reply(try_again(
          503, fmt::format("one connection relays at most {} requests at once", kMostExchanges)));
      return {};
    }
    // Run the handler later, since it may do anything, such as closing this connection.
    loop_.post([handler = handler_, answer,
                request = Request{std::move(ask.method), std::move(ask.target), std::move(url),
                                  std::move(ask.headers), std::move(ask.body)}]() mutable {
      if (!answer->is_over()) handler(std::move(request), answer);
    });
    return {};
  }

  Callback ask_for_more(std::uint64_t id) {
    asked_.at(id).stage = Stage::kWriting;
    return [weak = weak_from_this(), id] {
      const auto self = weak.lock();
      Asked* asked = self ? lookup(self->asked_, id) : nullptr;
      if (asked == nullptr) return;
      asked->stage = Stage::kReady;
      asked->has_begun = true;
      self->send({id, More{}});
    };
  }

  Status pass_on(std::uint64_t id, Head head) {
    Asked& asked = asked_.at(id);
    if (asked.stage != Stage::kAsked || (head.status < 200 && head.status != 101) ||
        head.status > 599 || !std::ranges::all_of(keys_of(head.headers), is_header_name)) {
      return invalid("a relayed answer is malformed");
    }
    asked.burden.reset();
    Response response{head.status, std::move(head.headers), std::move(head.body).value_or("")};
    if (head.body) {
      asked_.extract(id).mapped().exchange->reply(std::move(response));
    } else {
      asked.exchange->begin(response, ask_for_more(id));
    }
    return {};
  }

  Status pass_on(std::uint64_t id, const Piece& piece) {
    Asked& asked = asked_.at(id);
    if (asked.stage != Stage::kReady) return invalid("a relayed piece came unasked");
    asked.exchange->write(piece.bytes, ask_for_more(id));
    return {};
  }

  Status pass_on(std::uint64_t id, Listen) {
    const Asked& asked = asked_.at(id);
    if (!asked.has_begun) return invalid("a relayed answer listens before it has begun");
    asked.exchange->read([weak = weak_from_this(), id](std::string message) {
      if (const auto self = weak.lock()) self->send({id, Said{std::move(message)}});
    });
    return {};
  }

  Status pass_on(std::uint64_t id, End end) {
    const Asked asked = std::move(asked_.extract(id).mapped());
    if (end.is_whole && asked.stage == Stage::kReady) asked.exchange->end();
    return {};
  }

  Loop& loop_;
  std::string peer_;
  Send send_;
  HttpHandler handler_;
  std::uint64_t last_id_ = 0;
  std::shared_ptr<std::size_t> bytes_unanswered_ = std::make_shared<std::size_t>(0);
  std::map<std::uint64_t, Asked> asked_;
  std::map<std::uint64_t, Served> served_;
};

void Answer::send(decltype(Frame::part) part, Callback then) {
  const auto hub = hub_.lock();
  if (!hub) return;
  hub->await_more(id_, [self = shared_from_this(), then = std::move(then)] { self->go_on(then); });
  hub->send({id_, std::move(part)});
}

void Answer::read(const OnMessage& then) {
  const auto hub = hub_.lock();
  if (!hub) return;
  hub->await_message(id_, then);
  hub->send({id_, Listen{}});
}

void Answer::finish(decltype(Frame::part) part) {
  const auto hub = std::exchange(hub_, {}).lock();
  if (!hub) return;
  hub->send({id_, std::move(part)});
  hub->forget(id_);
}

Relay::Relay(Loop& loop, std::string peer, Send send, HttpHandler handler)
    : hub_(std::make_shared<Hub>(loop, std::move(peer), std::move(send), std::move(handler))) {}

Relay::~Relay() { hub_->shut(); }

void Relay::ask(Request request, std::shared_ptr<Exchange> exchange) {
  hub_->ask(std::move(request), std::move(exchange));
}

Status Relay::receive(std::string_view bytes) {
  constexpr std::size_t kMemoryLimit = 1U << 20U;  // For headers.
  return hub_->receive(TRY(from_bytes<Frame>(bytes, kMemoryLimit)));
}

}  // namespace drover::net
