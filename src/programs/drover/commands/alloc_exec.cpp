// alloc exec and job action.

#include <sys/ioctl.h>
#include <termios.h>

#include <csignal>
#include <deque>
#include <thread>

#include "agent/api/types/exec.h"
#include "base/base64.h"
#include "io/net/pipe.h"
#include "io/net/websocket.h"
#include "io/os/spawn.h"
#include "programs/cli/output.h"
#include "programs/drover/alloc_access.h"

namespace drover::cli {
namespace {

// While this object lives, each key goes to the command as it is typed.
class RawTerminal {
 public:
  RawTerminal() : is_terminal_(tcgetattr(STDIN_FILENO, &usual_) == 0) {
    termios raw = usual_;
    cfmakeraw(&raw);
    if (is_terminal_) tcsetattr(STDIN_FILENO, TCSANOW, &raw);
  }
  RawTerminal(const RawTerminal&) = delete;
  RawTerminal& operator=(const RawTerminal&) = delete;
  ~RawTerminal() {
    if (is_terminal_) tcsetattr(STDIN_FILENO, TCSANOW, &usual_);
  }

 private:
  termios usual_{};
  bool is_terminal_;
};

// Copies standard input through a pipe, because it may be a regular file, and its flags must not be
// changed.
Result<os::Fd> copy_of_input() {
  os::Ends pipe = TRY(os::make_pipe());
  std::thread([out = std::move(pipe.writer)] {
    std::array<char, 32768> buffer{};
    for (ssize_t count = 0;
         (count = TEMP_FAILURE_RETRY(read(STDIN_FILENO, buffer.data(), buffer.size()))) > 0;) {
      if (!os::write_all(out.get(), {buffer.data(), static_cast<std::size_t>(count)})) return;
    }
  }).detach();
  return std::move(pipe.reader);
}

class Terminal {
 public:
  struct Options {
    bool has_terminal;
    bool sends_input;
    std::string escape;  // One character, or "none".
  };

  Terminal(net::Wire wire, Options options)
      : options_(std::move(options)),
        socket_(loop_, {loop_, std::move(wire)}, [this] { loop_.stop(); }) {}

  ExitCode run(const Session& session, const std::string& target) {
    std::signal(SIGPIPE, SIG_IGN);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP})
      loop_.on_signal(signal, [this, signal] { end(128 + signal); });
    socket_.ask(net::authority_of(session.server()), target, session.headers(),
                [this](const net::Response& answer) {
                  const Status begun = answer.status == 101 ? begin() : invalid("{}", answer.body);
                  if (!begun) end(Failure(begun.error()));
                });
    loop_.run();
    return outcome_;
  }

 private:
  Status begin() {
    if (options_.has_terminal) {
      raw_.emplace();
      send_size();
      loop_.on_signal(SIGWINCH, [this] { send_size(); });
    }
    if (options_.sends_input) {
      input_.emplace(loop_, TRY(copy_of_input()));
      read_input();
    } else {
      send(json_text(types::ExecInput{types::ExecData{.close = true}}));
    }
    listen();
    return {};
  }

  void end(ExitCode outcome) {
    outcome_ = std::move(outcome);
    loop_.stop();
  }

  void send(std::string frame, net::Callback then = {}) {
    unsent_.emplace_back(std::move(frame), std::move(then));
    if (unsent_.size() == 1) write_next();
  }

  void write_next() {
    socket_.write(unsent_.front().first, [this] {
      const net::Callback then = std::move(unsent_.front().second);
      unsent_.pop_front();
      if (!unsent_.empty()) write_next();
      if (then) then();
    });
  }

  void send_size() {
    winsize size{};
    if (ioctl(STDIN_FILENO, TIOCGWINSZ, &size) == 0)
      send(json_text(types::ExecInput{.tty_size = types::TerminalSize{size.ws_row, size.ws_col}}));
  }

  // As in ssh: at the start of a line, the escape and "." hang up, and two escapes are one.
  std::string unescaped(std::string_view typed) {
    std::string meant;
    for (const char key : typed) {
      const bool is_escape = options_.escape == std::string(1, key);
      if (std::exchange(is_escaping_, false)) {
        if (key == '.') end(invalid("the connection was closed by the escape sequence"));
        if (!is_escape) meant += options_.escape;
      } else if (is_escape && is_at_line_start_) {
        is_escaping_ = true;
        continue;
      }
      meant += key;
      is_at_line_start_ = key == '\r' || key == '\n';
    }
    return meant;
  }

  void read_input() {
    input_->read([this](std::string_view typed) {
      if (typed.empty()) {
        send(json_text(types::ExecInput{types::ExecData{.close = true}}));
        return;
      }
      const std::string data = encode_base64(options_.has_terminal ? unescaped(typed) : typed);
      send(json_text(types::ExecInput{types::ExecData{data}}), [this] { read_input(); });
    });
  }

  void listen() {
    socket_.read([this](const std::string& message) {
      const auto frame = from_json<types::ExecOutput>(parse_json(message).value_or(nullptr));
      for (const auto& [output, fd] :
           {std::pair(&frame.stdout_, STDOUT_FILENO), {&frame.stderr_, STDERR_FILENO}}) {
        if (!os::write_all(fd, decode_base64(or_empty(or_empty(*output).data)).value_or("")))
          end(128 + SIGPIPE);
      }
      if (or_empty(frame.exited)) {
        end(or_empty(frame.result).exit_code);
      } else {
        listen();
      }
    });
  }

  Options options_;
  net::Loop loop_;
  net::WebSocket socket_;
  std::optional<RawTerminal> raw_;
  std::optional<net::Pipe> input_;
  std::deque<std::pair<std::string, net::Callback>> unsent_;  // The first is being written.
  bool is_at_line_start_ = true;
  bool is_escaping_ = false;
  ExitCode outcome_ = unavailable("the connection ended before the command did");
};

ExitCode converse(const Session& session, const std::string& path, StringMap query,
                  const Invocation& invocation) {
  const bool sends_input = invocation.value("i", "true") == "true";
  const bool is_at_terminal =
      sends_input && isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0;
  const Terminal::Options options{invocation.given("t") ? invocation.on("t") : is_at_terminal,
                                  sends_input, invocation.value("e", "~")};
  if (options.escape != "none" && options.escape.size() != 1)
    return invalid(R"(-e takes one character, or "none")");
  query["tty"] = options.has_terminal ? "true" : "false";
  return Terminal(TRY(session.connect()), options)
      .run(session, session.target_of(path, std::move(query)));
}

Result<std::string> task_in(Session& session, const std::string& id, const Invocation& invocation) {
  return choose_task(TRY(session.get<types::Allocation>("allocation/" + id)),
                     invocation.value("task"));
}

ExitCode exec(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const std::string id = TRY(choose_alloc(session, invocation));
  const JsonArray command(invocation.arguments().begin() + 1, invocation.arguments().end());
  return converse(session, "client/allocation/" + id + "/exec",
                  {{"task", TRY(task_in(session, id, invocation))}, {"command", to_text(command)}},
                  invocation);
}

ExitCode run_action(const Invocation& invocation) {
  if (invocation.value("job").empty()) return invalid("name the job, with -job");
  if (!invocation.given("alloc") && (!invocation.given("group") || !invocation.given("task")))
    return invalid("give -alloc, or -group and -task");
  Session session = TRY(Session::open(invocation));
  const std::string job = TRY(session.find_job(invocation.value("job")));
  const std::string id =
      TRY(invocation.given("alloc") ? session.find_alloc(invocation.value("alloc"))
                                    : newest_alloc(session, job, invocation));
  return converse(session, job_path(job, "/action"),
                  {{"action", invocation.argument(0)},
                   {"allocID", id},
                   {"task", TRY(task_in(session, id, invocation))}},
                  invocation);
}

}  // namespace

Commands alloc_exec_commands() {
  const Flag task{"task", "NAME", "Needed if the allocation has several."};
  const Flag input{"i", "", "Pass on standard input. Default: true."};
  const Flag terminal{"t", "", "Give the command a terminal. Default: true if this is one."};
  const Flag escape{"e", "CHAR",
                    R"(On a terminal, this and "." at a line's start hang up. Default: ~.)"};
  return {
      {"alloc exec",
       "ALLOC COMMAND...",
       "Run a command inside a task",
       "Options go before COMMAND. It exits with the command's code; 126 if that cannot be run.",
       {task,
        {"job", "", "ALLOC names a job: take its newest running allocation."},
        {"group", "NAME", "With -job, choose within this group."},
        input,
        terminal,
        escape},
       exec},
      {"job action",
       "ACTION",
       "Run one of the commands that a job file names",
       "It runs, and exits, as `alloc exec` does.",
       {{"job", "JOB", "The job. It is required."},
        {"alloc", "ALLOC", "Where to run it."},
        {"group", "NAME", "In place of -alloc: this group's newest running allocation."},
        task,
        input,
        terminal,
        escape},
       run_action}};
}

}  // namespace drover::cli
