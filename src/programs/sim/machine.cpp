#include "programs/sim/machine.h"

#include <algorithm>
#include <csignal>
#include <cstring>

#include "base/check.h"
#include "base/overloaded.h"
#include "programs/sim/vault.h"

namespace drover::sim {
namespace {

std::string trait(const Process& process, std::string_view name) {
  const std::string* value = lookup(process.task->env, name);
  return value == nullptr ? "" : *value;
}

// With `fails_in`, only a job's first member fails, and only in so many runs.
int exit_code_of(const Process& process) {
  const std::optional<model::Role>& role = process.order.job->job_set;
  if (const auto runs = parse_integer<int>(trait(process, "fails_in")); runs && role)
    return role->attempt + role->job_attempt < *runs && process.order.assignment.index == 0 ? 1 : 0;
  return parse_integer<int>(trait(process, "exit")).value_or(0);
}

std::string name_of(const node::StartRun& order) {
  return fmt::format("{}[{}].{}", order.job->id, order.assignment.index, order.task);
}

}  // namespace

std::optional<std::string> Machine::file_of(const node::StartRun& order) const {
  const StringMap* files = lookup(folders_, order.id.alloc);
  const std::string* text = files == nullptr ? nullptr : lookup(*files, order.task);
  return text == nullptr ? std::nullopt : std::optional(*text);
}

void Machine::write_file(const node::StartRun& order, std::string_view text) {
  stage_.say("{} is given {}{}", name_of(order), quote(trim(text)), suffix);
  folders_[order.id.alloc][order.task] = text;
}

void Machine::write_token(const node::StartRun& order, std::string_view token) {
  folders_[order.id.alloc][order.task + "/token"] = token;
  tokens_.emplace(token);
}

StringMap Machine::credentials_of(const node::StartRun& order) const {
  StringMap found;
  const StringMap* files = lookup(folders_, order.id.alloc);
  for (const auto& [key, path] :
       {std::pair("token", order.task + "/token"), {"password", order.task}}) {
    const std::string* text = files == nullptr ? nullptr : lookup(*files, path);
    if (text != nullptr && text->starts_with(Vault::kMark)) found[key] = *text;
  }
  return found;
}

bool Machine::answers_checks(Uuid alloc) const {
  bool has_any = false;
  for (auto run = runs_.lower_bound({alloc}); run != runs_.end() && run->first.alloc == alloc;
       ++run) {
    const Process& process = run->second;
    if (process.end) continue;
    const std::string wait = trait(process, "ready_after");
    if (process.is_sick || wait == "never" ||
        stage_.now() < process.started_at + parse_duration(wait).value_or(0s))
      return false;
    has_any = true;
  }
  return has_any;
}

void Machine::set_sick(std::string_view prefix, bool is_sick) {
  for (Process* process : live()) {
    if (process->name.starts_with(prefix)) process->is_sick = is_sick;
  }
}

node::RunEvent Machine::fate_of(node::RunId id) const {
  const Process* process = lookup(runs_, id);
  if (process == nullptr) return node::NeverLaunched{};
  const node::RunStarted::Told told{
      process->kill_at ? *process->kill_at + steady_offset : Instant::max(),
      process->signalled ? process->signalled_at + steady_offset : Instant::max()};
  return process->end.value_or(node::RunStarted{told});
}

void Machine::carry_out(const node::Effect& effect) {
  const auto if_live = [&](node::RunId id, auto act) {
    if (Process* process = lookup(runs_, id); process != nullptr && !process->end) act(*process);
  };
  match(
      effect, [&](const node::StartRun& order) { start(order); },
      [&](const node::StopRun& order) {
        if_live(order.id,
                [&](Process& process) { schedule_stop(process, order.signal, order.timetable); });
      },
      [&](const node::LimitRun& order) {
        if_live(order.id, [&](Process& process) {
          process.limit = order;
          if (order.timetable)
            stage_.timeline.at(order.timetable->signal_at - steady_offset,
                               [this] { do_what_is_due(); });
        });
      },
      [&](const node::SignalRun& order) {
        if_live(order.id, [&](Process& process) { deliver(process, order.signal); });
      },
      [&](const node::ReleaseRun& order) {
        if_live(order.id, [](const Process&) { UNREACHABLE(); });
        runs_.erase(order.id);
      },
      [&](const node::TearDown& order) {
        for (const node::SetupStage stage : order.stages) undo(order.alloc, stage);
      },
      [&](const node::FollowPeers& news) {
        if (news.network) peers_.clear();
        for (const model::Peer& peer : news.peers) {
          peers_.erase(peer.subnet);
          if (!peer.address.empty()) peers_[peer.subnet] = peer.address;
        }
      },
      [](const auto&) {});
}

void Machine::make(Uuid alloc, node::SetupStage stage) {
  listener_.stage_changes(alloc, stage, true);
  stages_.emplace(alloc, stage);
  folders_.try_emplace(alloc);
}

void Machine::undo(Uuid alloc, node::SetupStage stage) {
  if (!stages_.contains({alloc, stage})) return;
  listener_.stage_changes(alloc, stage, false);
  stages_.erase({alloc, stage});
  if (stage != node::SetupStage::kFolder) return;
  folders_.erase(alloc);
  stage_.say("files deleted{}", suffix);
  listener_.lost_files(alloc);
}

void Machine::start(const node::StartRun& order) {
  const auto [entry, is_new] = runs_.try_emplace(
      order.id, Process{order, &order.spec(), name_of(order), ++last_number_, stage_.now()});
  CHECK(is_new);
  Process& process = entry->second;
  process.credentials = credentials_of(order);

  if (const std::string broken = trait(process, "broken"); !broken.empty()) {
    finish(process, "cannot start",
           node::StartFailed{"Driver Failure", "broken", broken == "for-now"});
    return;
  }
  if (const auto lifetime = parse_duration(trait(process, "runs_for")))
    schedule(process.exit_at, stage_.now() + *lifetime);
  stage_.say("{} started{}{}", process.name, suffix,
             order.addresses.empty() ? "" : " at " + first_address(order.addresses));
  listener_.saw(process, Happening::kStarted);
  listener_.tell_agent(order.id, node::RunStarted{});
}

void Machine::schedule_stop(Process& process, int signal, const node::Timetable& timetable) {
  process.signal = signal == 0 ? SIGTERM : signal;
  schedule(process.signal_at, timetable.signal_at - steady_offset);
  schedule(process.kill_at, timetable.kill_at - steady_offset);
  process.limit.reset();
}

void Machine::schedule(std::optional<Instant>& slot, Instant moment) {
  if (slot && *slot <= moment) return;
  slot = moment;
  stage_.timeline.at(moment, [this] { do_what_is_due(); });
}

std::vector<Process*> Machine::live() {
  std::vector<Process*> processes;
  for (auto& [id, process] : runs_) {
    if (!process.end) processes.push_back(&process);
  }
  std::ranges::sort(processes, {}, &Process::number);
  return processes;
}

void Machine::do_what_is_due() {
  const auto due = [&](std::optional<Instant> moment) { return moment && *moment <= stage_.now(); };
  const Instant now = stage_.now() + steady_offset;
  for (Process* process : live()) {
    if (const auto limit = process->limit;
        limit && limit->timetable && limit->timetable->signal_at <= now)
      schedule_stop(*process, limit->signal, *limit->timetable);
    if (due(process->signal_at) && !std::exchange(process->signalled, true)) {
      process->signalled_at = stage_.now();
      deliver(*process, process->signal);
      listener_.saw(*process, Happening::kSignalled);
    }
    if (due(process->kill_at)) {
      finish(*process, "killed", node::RunExited{137, 9, now, true}, Happening::kKilled);
    } else if (due(process->exit_at)) {
      const int code = exit_code_of(*process);
      finish(*process, fmt::format("exited {}", code),
             node::RunExited{code, 0, now, process->signalled});
    }
  }
}

void Machine::deliver(Process& process, int signal) {
  stage_.say("{} sent SIG{}{}", process.name, sigabbrev_np(signal), suffix);
  const std::string reaction = trait(process, "on_signal");
  if (reaction != "ignore" && signal != SIGHUP)
    schedule(process.exit_at, stage_.now() + parse_duration(reaction).value_or(0s));
}

void Machine::finish(Process& process, std::string_view what, const node::RunEvent& event,
                     Happening happening) {
  stage_.say("{} {}{}", process.name, what, suffix);
  process.end = event;
  listener_.saw(process, happening);
  listener_.tell_agent(process.order.id, event);
}

void Machine::kill_shims(std::string_view prefix, std::string_view what) {
  for (Process* process : live()) {
    if (process->name.starts_with(prefix))
      finish(*process, fmt::format("died with its {}", what),
             node::RunLost{fmt::format("its {} was killed", what)});
  }
}

void Machine::lose_networks() {
  std::erase_if(stages_,
                [](const auto& made) { return made.second == node::SetupStage::kNetwork; });
}

}  // namespace drover::sim
