// `alloc exec`: a command beside a task, over a WebSocket, in Nomad's frames.

#include "agent/api/types/exec.h"

#include <deque>

#include "agent/api/routes/routes.h"
#include "agent/contracts/engine_stream.h"
#include "base/base64.h"
#include "formats/drivers/registry.h"
#include "io/net/pipe.h"

namespace drover::api {
namespace {

using client::ExecSession;

std::string data_frame(bool is_error_stream, std::string_view bytes) {
  types::ExecOutput frame;
  (is_error_stream ? frame.stderr_ : frame.stdout_) = types::ExecData{encode_base64(bytes)};
  return json_text(frame);
}

// One exec session. Nothing is read from one side until the other has taken the previous data. The
// object keeps itself alive until the command ends or the client disconnects.
class Conversation : public std::enable_shared_from_this<Conversation> {
 public:
  Conversation(std::shared_ptr<Call> call, ExecSession session)
      : call_(std::move(call)), session_(std::move(session)), heartbeat_(call_->agent().loop) {
    net::Loop& loop = call_->agent().loop;
    input_.emplace(loop, std::move(session_.input));
    outputs_[0].emplace(loop, std::move(session_.output));
    if (session_.errors) outputs_[1].emplace(loop, std::move(session_.errors));
  }

  void begin() {
    call_->exchange().begin({.status = 101}, [self = shared_from_this()] {
      self->alive_ = self;
      self->call_->exchange().on_hangup(self->while_alive(&Conversation::let_go));
      self->listen();
      self->read_output(0);
      if (self->outputs_[1]) self->read_output(1);
      self->beat();
    });
  }

 private:
  // The connection may outlive this object, so its callbacks hold only a weak reference.
  net::Callback while_alive(void (Conversation::*method)()) {
    return [weak = weak_from_this(), method] {
      if (const auto self = weak.lock()) (self.get()->*method)();
    };
  }

  void let_go() {
    // Kill the command, which must not outlive the right to run it. The Docker engine would let it
    // run on.
    if (session_.kill && (outputs_[0] || outputs_[1]))
      call_->agent().blocking_tasks.run(
          [kill = std::exchange(session_.kill, nullptr)] {
            kill();
            return true;
          },
          [](bool) {});
    alive_.reset();
  }

  // Sends heartbeats, because while the command reads no input, only a write reveals that the
  // client has gone.
  void beat() {
    heartbeat_.after(10s, [this] {
      if (unsent_.empty()) send("{}");
      beat();
    });
  }

  void send(std::string frame, net::Callback then = {}) {
    unsent_.emplace_back(std::move(frame), std::move(then));
    if (unsent_.size() == 1) write_next();
  }

  void write_next() {
    call_->exchange().write(unsent_.front().first, while_alive(&Conversation::note_sent));
  }

  void note_sent() {
    const net::Callback then = std::move(unsent_.front().second);
    unsent_.pop_front();
    if (!unsent_.empty()) write_next();
    if (then) then();
  }

  void listen() {
    call_->exchange().read([weak = weak_from_this()](const std::string& message) {
      if (const auto self = weak.lock())
        self->obey(from_json<types::ExecInput>(parse_json(message).value_or(nullptr)));
    });
  }

  void obey(const types::ExecInput& frame) {
    const types::ExecData& typed = or_empty(frame.stdin_);
    const std::string bytes = decode_base64(or_empty(typed.data)).value_or("");
    const auto go_on = [this, closes = or_empty(typed.close)](bool is_taken) {
      if (input_ && (closes || !is_taken)) {
        if (!session_.resize) input_->end_writing();  // A terminal has no end of input.
        input_.reset();
      }
      listen();
    };
    if (frame.tty_size && session_.resize) {
      const auto resize = [resize = session_.resize, size = *frame.tty_size] {
        resize(size.height, size.width);
        return true;
      };
      call_->agent().blocking_tasks.run(
          resize, [next = while_alive(&Conversation::listen)](bool) { next(); });
    } else if (input_ && !bytes.empty()) {
      input_->write(bytes, go_on);
    } else {
      go_on(true);
    }
  }

  void read_output(std::size_t stream) {
    outputs_[stream]->read([this, stream](std::string_view bytes) {
      if (bytes.empty()) {
        outputs_[stream].reset();
        if (!outputs_[0] && !outputs_[1]) finish();
        return;
      }
      std::array<std::string, 2> parts;
      if (session_.is_engine_stream) {
        engine_stream_.feed(bytes, [&](bool is_error_stream, std::string_view piece) {
          parts[is_error_stream ? 1 : 0] += piece;
        });
      } else {
        parts[stream] = bytes;
      }
      const net::Callback again = [this, stream] { read_output(stream); };
      if (!parts[0].empty()) send(data_frame(false, parts[0]), parts[1].empty() ? again : nullptr);
      if (!parts[1].empty()) send(data_frame(true, parts[1]), again);
      if (parts[0].empty() && parts[1].empty()) again();
    });
  }

  void finish() {
    call_->agent().blocking_tasks.run(session_.exit_code,
                                      [weak = weak_from_this()](const Result<int>& code) {
                                        if (const auto self = weak.lock()) self->say_exit(code);
                                      });
  }

  void say_exit(const Result<int>& code) {
    constexpr int kCannotRun = 126;  // As in a shell.
    heartbeat_.cancel();
    if (!code) send(data_frame(true, code.error().message + "\n"));
    send(json_text(types::ExecOutput{.stdout_ = types::ExecData{.close = true}}));
    send(json_text(types::ExecOutput{.stderr_ = types::ExecData{.close = true}}));
    send(json_text(types::ExecOutput{.exited = true,
                                     .result = types::ExecResult{code.value_or(kCannotRun)}}),
         [this] {
           call_->exchange().end();
           let_go();
         });
  }

  std::shared_ptr<Conversation> alive_;
  std::shared_ptr<Call> call_;
  ExecSession session_;
  std::optional<net::Pipe> input_;
  std::array<std::optional<net::Pipe>, 2> outputs_;
  shim::EngineStream engine_stream_{false};
  std::deque<std::pair<std::string, net::Callback>> unsent_;  // The first is being written.
  net::Timer heartbeat_;
};

Result<ExecSession::Wish> wish_of(const Call& call) {
  ExecSession::Wish wish{.has_terminal = TRY(call.flag("tty"))};
  const Json command = parse_json(call.parameter("command")).value_or(nullptr);
  for (const Json& word : items_of(command)) wish.command.push_back(to_display_text(word));
  if (wish.command.empty() || contains(join(wish.command, ""), {"\0", 1}))
    return invalid("command must be a JSON list of the program and its arguments");
  return wish;
}

Status exec(Call& call) {
  const client::Client& client = *call.agent().client;
  if (!client.allows_exec())
    return fail(Error::Code::kForbidden, "Permission denied: this node sets disable_remote_exec");
  if (!equal_ignoring_case(call.header("upgrade"), "websocket") ||
      call.header("sec-websocket-key").empty())
    return invalid("this route needs a WebSocket");
  const node::Task* task = TRY(local_task(call));
  const auto runs = client.live_runs(*TRY(local_alloc(call)));
  const client::LiveRun* run = lookup(runs, task->status.name);
  if (run == nullptr) return invalid("task {} is not running", quote(task->status.name));
  call.agent().blocking_tasks.run(
      [&client, run = *run, wish = TRY(wish_of(call))] {
        return client.drivers().of(run).exec(run, wish);
      },
      [self = call.shared_from_this()](Result<ExecSession> session) {
        if (session) {
          std::make_shared<Conversation>(self, *std::move(session))->begin();
        } else {
          self->refuse(session.error());
        }
      });
  return {};
}

// A command beside a task without isolation runs on the node itself, so it needs alloc-node-exec.
bool may_enter_task(const Call& call) {
  const auto alloc = call.state().alloc(*call.subject_id());
  const model::Job& job = call.state().version(alloc->version)->spec;
  const model::Task* task = job.find_group(alloc->slot.group)->find_task(call.parameter("task"));
  return task == nullptr || formats::traits_of(*task).is_isolated() ||
         call.may("alloc-node-exec", job.namespace_);
}

}  // namespace

Routes exec_routes() {
  using namespace needs;
  return {{Verb::kAct, "/v1/client/allocation/*/exec", exec,
           of_alloc("alloc-exec").and_also(may_enter_task), Target::kAllocsNode}};
}

}  // namespace drover::api
