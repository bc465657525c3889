#include "programs/sim/author.h"

#include <fmt/format.h>

#include <functional>
#include <utility>

#include "programs/sim/dice.h"

namespace drover::sim {
namespace {

class Author : Dice {
 public:
  Author(std::uint64_t seed, int nodes)
      : Dice(seed),
        nodes_(nodes > 0 ? nodes : between(1, 6)),
        has_quorum_(seed % 10 == 5),
        has_short_passes_(seed % 3 == 0),
        has_small_pieces_(seed % 4 == 1),
        has_restore_(seed % 10 == 7),
        has_networks_(seed % 3 == 1),
        has_vault_(seed % 7 == 3) {}

  Strings write() {
    set_the_scene();
    has_services_ = chance(60);
    std::vector<std::function<void()>> moves{[this] { run_job(); }, [this] { run_job(); },
                                             [this] { act_on_job(); }, [this] { act_on_job(); }};
    for (const auto optional :
         {&Author::operate, &Author::crash_server, &Author::crash_agent, &Author::lose_machine,
          &Author::cut_network, &Author::change_weather, &Author::fail_disk, &Author::freeze,
          &Author::set_clock, &Author::drain, &Author::taint, &Author::fail_many, &Author::schedule,
          &Author::rotate_secret, &Author::press_a_stop, &Author::end_machine, &Author::work_shifts,
          &Author::contend_for_lock}) {
      if (chance(50)) moves.emplace_back([this, optional] { (this->*optional)(); });
    }
    if (has_quorum_) moves.insert(moves.end(), 3, [this] { change_leader(); });
    if (has_vault_) moves.insert(moves.end(), 3, [this] { trouble_vault(); });
    if (has_services_) moves.insert(moves.end(), 2, [this] { tend_service(); });
    if (chance(40)) moves.insert(moves.end(), 3, [this] { tend_set(); });
    for (int left = between(20, 50) + nodes_; left > 0; --left) {
      moves[random_.below(std::ssize(moves))]();
      if (chance(75))
        lines_.push_back("advance " +
                         one_of({"1ms", "5ms", "20ms", "1s", "2s", "3s", "6s", "12s", "25s"}));
      if (chance(40) && !repairs_.empty()) repair();
      if (has_restore_) go_towards_restore(left);
    }
    lines_.emplace_back("wind-down");
    return std::move(lines_);
  }

 private:
  std::string any_node() { return fmt::format("n{}", between(1, nodes_)); }
  std::string any_party() { return chance(40) ? "server" : any_node(); }
  std::string any_job() { return one_of({"web", "web", "api", "sum", "sum", "daemon", "sweep"}); }

  void break_until_repair(std::string fault, std::string repair) {
    lines_.push_back(std::move(fault));
    repairs_.push_back(std::move(repair));
  }

  void repair() {
    const auto chosen = repairs_.begin() + random_.below(std::ssize(repairs_));
    lines_.push_back(*chosen);
    repairs_.erase(chosen);
  }

  void set_the_scene() {
    lines_.push_back(fmt::format("seed {}", between(1, 1'000'000)));
    lines_.push_back("network" + each_of({{"", " latency=1ms", " latency=2ms jitter=30ms"}}));
    lines_.push_back("server" + each_of({{"", " ttl=4s grace=2s", " ttl=2s grace=8s"},
                                         {"", "", " collects_after=10s"},
                                         {"", " evicts_every=1s"},
                                         {"", "", " large_zone_size=3"}}));
    if (has_quorum_) lines_.back() += " replicas=3";
    if (has_short_passes_) lines_.back() += " large_job_size=2 shortest_pass=1";
    if (has_small_pieces_) lines_.back() += " piece_size=1500";
    lines_.push_back("disk server latency=" + one_of({"0s", "2ms", "50ms"}));
    for (int number = 1; number <= nodes_; ++number) {
      lines_.push_back(fmt::format("node n{}", number) +
                       each_of({{" class=a", " class=b"},
                                {"", " dc=dc2"},
                                {"", " cpu=600", " cpu=2000"},
                                {"", " max_kill_timeout=3s", " max_kill_timeout=8s"},
                                {"", " keeps=0"},
                                {"", "", "", " old"}}));
      if (has_networks_) lines_.back() += one_of({"", " subnet=172.26.64.0/30"});
      lines_.push_back(fmt::format("disk n{} latency=", number) + one_of({"0s", "2ms", "50ms"}));
    }
    if (has_vault_)
      lines_.push_back("vault" + each_of({{"", " token_ttl=20s", " token_ttl=1h"},
                                          {"", " lease_ttl=10s"},
                                          {"", " longest_lease=90s"}}));
    if (chance(60)) lines_.push_back("scheduler preempts" + one_of({"", " spreads"}));
  }

  std::string temperament() {
    return each_of({{"", " on_signal=2s", " on_signal=ignore", " on_signal=ignore"},
                    {"", "", " shutdown_delay=2s"},
                    {"", "", "", "", "", "", "", "", " downloads_for=4s", " downloads_for=ever"},
                    {"", " copies_for=3s"}});
  }

  std::string tasks_for(bool is_batch) {
    std::string text = " : app cpu=" + one_of({"100", "250", "400", "550"});
    text += temperament();
    text +=
        is_batch
            ? one_of({" runs_for=1s", " runs_for=4s", " runs_for=15s", " runs_for=30s",
                      " runs_for=3s exit=1", ""})
            : one_of({"", "", "", "", " runs_for=5s", " runs_for=5s exit=1", " broken=for-now"});
    text += each_of({{"", " attempts=0", " attempts=1 delay=2s",
                      " attempts=1 delay=2s interval=30s mode=delay"},
                     {"", "", "", " leader"}});
    if (chance(15)) text += " : helper cpu=50" + one_of({"", " runs_for=8s"});
    if (chance(30)) {
      text += " : proxy cpu=50 sidecar hook=" +
              each_of({{"prestart", "poststart"}, {"", "", " runs_for=7s delay=1s attempts=20"}});
      text += temperament();
    }
    if (chance(20))
      text +=
          " : setup cpu=50 hook=prestart runs_for=2s" + one_of({"", "", "", " exit=1 attempts=0"});
    if (chance(20)) text += " : after cpu=50 hook=poststop runs_for=3s";
    return text;
  }

  std::string resilience(const std::string& type) {
    std::string text = one_of({"", "", "", " tolerates=unreachable for=15s",
                               " tolerates=all for=40s", " tolerates=all", " tolerates=gpu"});
    if (!type.starts_with("sys") && chance(30))
      text += one_of({" lost_after=1m", " lost_after=1m reconcile=keep_replacement",
                      " lost_after=30s reconcile=longest_running", " replace=false",
                      " stop_on_client_after=15s"});
    if (chance(15)) text += " sticky";
    if (type != "service") return text;
    return text + each_of({{"", " min_available=1", " min_available=60%", " max_unavailable=1",
                            " max_unavailable=0"},
                           {"", " max_parallel=3"},
                           {"", " min_healthy_time=1s"}});
  }

  std::string rollout() {
    std::string text = one_of(
        {"", " serves", " check_every=3s", " check_every=5s", " check_every=3s limit=2 grace=5s"});
    if (chance(20)) return text;
    return text + each_of({{" rolls=1", " rolls=1", " rolls=2"},
                           {" proven_after=1s", " proven_after=4s"},
                           {" healthy_deadline=10s progress_deadline=25s",
                            " healthy_deadline=20s progress_deadline=2m",
                            " healthy_deadline=10s progress_deadline=0s"},
                           {"", " auto_revert"},
                           {"", "", " canary=1", " canary=2 auto_promote"},
                           {"", "", "", " health_check=task_states"}});
  }

  // Jobs may restart when they read each other's instances, though not when they read each other's
  // health, which a restart changes. No job reads the daemon.
  std::string dependence(const std::string& job) {
    std::string text = one_of({"", "", "", " ready_after=3s", " ready_after=never"});
    if (chance(60)) return text;
    if (chance(40)) return text + " reads=var" + one_of({"", " change_mode=signal"});
    const bool reads_health = chance(50);
    return text + (reads_health ? " healthy" : "") +
           each_of({{" reads=web", " reads=api"},
                    {job == "daemon" || !reads_health ? "" : " change_mode=noop",
                     " change_mode=signal"},
                    {"", " splay=2s"}});
  }

  // Random commands seldom promote a canary while a predecessor is still leaving its slot, so this
  // scripts it.
  void promote(const std::string& job) {
    if (job != "daemon" && chance(20)) {
      last_runs_[job] = "run " + job +
                        " type=service count=1 rolls=1 canary=1 proven_after=1s"
                        " : app cpu=100 on_signal=ignore kill_timeout=20s";
      lines_.insert(lines_.end(),
                    {last_runs_[job], "advance 3s", "stop-alloc " + job + " index=0"});
      release(job);
    }
    lines_.push_back("promote " + job);
  }

  void tend_service() {
    const std::string job = one_of({"web", "web", "api", "daemon"});
    const std::string replica = job + one_of({"[0]", "[1]", ""});
    switch (random_.below(8)) {
      case 0: break_until_repair("pause " + job, "resume " + job); break;
      case 1: lines_.push_back(one_of({"fail ", "promote "}) + job); break;
      case 2: promote(job); break;
      case 3: break_until_repair("sicken " + replica, "cure " + replica); break;
      case 4:
      case 5: lines_.push_back("var " + job + one_of({" a", " b", " c", ""})); break;
      default: release(job);
    }
  }

  // Submits the job's last spec again, with a change to its task that may break it.
  void release(const std::string& job) {
    if (!last_runs_.contains(job)) return;
    lines_.push_back(
        replace_all(last_runs_[job], " : app",
                    fmt::format(" : app release={}", lines_.size()) +
                        one_of({"", "", " ready_after=never", " runs_for=2s exit=1"})));
    lines_.push_back("advance " + one_of({"2s", "6s", "12s"}));
  }

  // Half of the time the tasks stay as they were, so that the update can be made in place.
  void run_job() {
    static const StringMap kTypes{{"web", "service"},
                                  {"api", "service"},
                                  {"sum", "batch"},
                                  {"daemon", "system"},
                                  {"sweep", "sysbatch"}};
    const std::string job = any_job();
    const std::string& type = kTypes.at(job);
    std::string head = fmt::format("run {} type={}", job, type);
    head += each_of({{"", " priority=10", " priority=30", " priority=90"},
                     {"", "", "", " class=a"},
                     {"", "", "", " shutdown_delay=1s"},
                     {"", "", "", "", "", " new_key"}});
    if (!type.starts_with("sys")) {
      head += fmt::format(" count={}", between(0, nodes_ + 2));
      head += each_of(
          {{"", "", " distinct_hosts", " spread", " prefers=b"},
           {"", " retries=0", " retries=2", " retries=unlimited retry_function=exponential"}});
    }
    head += resilience(type);
    if (type.ends_with("batch")) head += one_of({"", "", " max_run_duration=10s"});
    const bool is_service = has_services_ && !type.ends_with("batch");
    if (is_service) head += rollout();
    std::string& work = work_[job];
    if (work.empty() || chance(50)) {
      work = one_of({"", "", "", " static=80"});
      if (has_networks_)
        work += one_of(
            {"", " network=bridge", " network=bridge", " network=cluster", " network=cni/x"});
      work += tasks_for(type.ends_with("batch"));
      if (contains(work, "cni/x"))
        work = replace_all(work, " : app",
                           " : app" + one_of({"", " plugin_for=3s", " plugin_for=fails-once",
                                              " plugin_for=ever"}));
      if (is_service) work = replace_all(work, " : app", " : app" + dependence(job));
      if (has_vault_ && !contains(work, "reads="))
        work = replace_all(work, " : app",
                           " : app" + one_of({"", " vault", " reads=vault", " reads=vault",
                                              " vault=signal reads=vault change_mode=signal"}));
    }
    lines_.push_back(head +
                     replace_all(work, " : app",
                                 " : app" + one_of({"", " kill_timeout=2s", " kill_timeout=20s"})));
    last_runs_[job] = lines_.back();
  }

  void act_on_job() {
    const std::string job = any_job();
    switch (random_.below(8)) {
      case 0:
      case 1:
        lines_.push_back("stop " + job +
                         each_of({{"", "", " purge"}, {"", "", "", " no_delay", " now"}}));
        break;
      case 2: lines_.push_back(fmt::format("scale {} {}", job, between(0, nodes_ + 2))); break;
      case 3:
        lines_.push_back("stop-alloc " + job + each_of({{"", " index=0"}, {"", "", " now"}}));
        break;
      case 4:
        lines_.push_back("restart " + job + one_of({"", " all", " task=proxy", " within_budget"}));
        break;
      case 5:
        lines_.push_back(one_of({"revert " + job + " 0", "revert " + job + " 1", "retry " + job}));
        break;
      case 6: lines_.push_back("kill-shim " + job + one_of({"[0].app", "[0].proxy", "[1]"})); break;
      default: lines_.emplace_back("gc");
    }
  }

  void schedule() {
    if (chance(40)) {
      lines_.push_back(one_of({"force tick", "stop tick", "stop tick purge", "gc"}));
      return;
    }
    lines_.push_back("run tick" + each_of({{" type=batch", " type=batch", " type=sysbatch"},
                                           {" every=20", " every=30"},
                                           {"", " prohibit_overlap"},
                                           {" : app cpu=50"},
                                           {" runs_for=1s", " runs_for=1s", " runs_for=25s"}}));
  }

  std::string member_of_set(bool may_fail) {
    std::string text =
        each_of({{"", " replicas=2"},
                 {"", " parallelism=2", " parallelism=2 completions=4", " parallelism=2 queue"},
                 {" cpu=100", " cpu=250", " cpu=400"},
                 {"", " on_signal=ignore", " on_signal=2s"},
                 {"", "", " ready_after=3s"},
                 {"", " backoff=0", " backoff=1"},
                 {"", "", "", " deadline=20"},
                 {"", "", "", " class=a"}});
    text +=
        may_fail
            ? one_of({" runs_for=2s exit=1", " runs_for=3s fails_in=1", " runs_for=1s fails_in=2"})
            : one_of({" runs_for=2s", " runs_for=6s", " runs_for=15s", ""});
    text += one_of({"", "", " in_place", " on_disruption=Ignore", " on_disruption=FailJob",
                    " on_exit=FailJob"});
    if (chance(15) && !contains(text, "queue") && !contains(text, "in_place"))
      text += " per_index=1";
    return text + one_of({"", "", "", " action=FailJobSet", " action=RestartJob",
                          " action=RestartJobAndIgnoreMaxRestarts",
                          " action=RestartJobSetAndIgnoreMaxRestarts"});
  }

  void submit_set(const std::string& name) {
    const bool is_in_order = chance(15);
    const std::string priority = one_of({"", " priority=low", " priority=high"});
    std::string line = "set " + name +
                       each_of({{"", " ttl=0", " ttl=20", " ttl=300"},
                                {"", " restarts=1", " restarts=3"},
                                {"", " gang"},
                                {"", "", " any"},
                                {"", "", "", "", " exclusive"}});
    if (is_in_order) line += " in_order";
    const std::string leader = member_of_set(chance(25));
    line += " : lead" + leader + priority + one_of({"", " decides"});
    if (chance(40) && !contains(leader, "queue")) line += " coordinates";
    line += " : work" + member_of_set(chance(40)) + priority;
    lines_.push_back(line +
                     (is_in_order ? "" : one_of({"", "", " after=lead", " once_ready=lead"})));
  }

  void tend_set() {
    const std::string name = one_of({"train", "etl"});
    const std::string child = name + one_of({"-lead-0", "-work-0"});
    switch (random_.below(9)) {
      case 0: break_until_repair("suspend " + name, "unsuspend " + name); break;
      case 1: lines_.push_back("delete " + name + one_of({"", " now"})); break;
      case 2:
        lines_.push_back(one_of({"stop-alloc ", "kill-shim ", "retry ", "restart "}) + child);
        break;
      case 3: lines_.push_back(chance(70) ? "gc" : "stop " + child + one_of({"", " purge"})); break;
      case 4: lines_.push_back("delete " + name); [[fallthrough]];
      default: submit_set(name);
    }
  }

  // Random commands seldom change a variable while several healthy replicas read it, so this
  // scripts it.
  void rotate_secret() {
    if (!std::exchange(has_shop_, true))
      lines_.insert(lines_.end(),
                    {"var shop a",
                     "run shop type=service count=3 proven_after=1s min_healthy_time=1s "
                     "healthy_deadline=10s progress_deadline=25s" +
                         one_of({" rolls=1", " rolls=2 min_available=2", " min_available=1",
                                 " rolls=1 max_unavailable=0"}) +
                         " : app cpu=50 reads=var" + one_of({"", " shutdown_delay=2s"}),
                     "advance 3s"});
    if (chance(70)) {
      lines_.push_back(fmt::format("var shop v{}", lines_.size()));
      return;
    }
    for (int index = 0; index < 3; ++index)
      lines_.push_back(fmt::format("restart shop index={} within_budget", index));
  }

  void work_shifts() {
    lines_.push_back("run shift type=service count=2 : app cpu=50" +
                     each_of({{" opens=0 closes=1", " opens=1 closes=2", " opens=2 closes=1",
                               " opens=0 closes=3"},
                              {"", " on_signal=ignore", " shutdown_delay=2s"}}));
  }

  void contend_for_lock() {
    const std::string holder = one_of({"a", "b"});
    lines_.push_back("lock " + holder);
    for (int left = between(0, 3); left > 0; --left)
      lines_.insert(lines_.end(), {"advance 7s", "renew " + holder});
    if (chance(15)) lines_.push_back("unlock " + holder);
  }

  // A long stop meets a drain's deadline, or its agent dies while it is being stored.
  void press_a_stop() {
    const std::string node = any_node();
    lines_.insert(lines_.end(),
                  {"run slow type=system : app cpu=50 on_signal=ignore kill_timeout=20s"
                   " : proxy cpu=50 sidecar hook=prestart : after cpu=50 hook=poststop runs_for=3s",
                   "advance 1s"});
    if (chance(40)) {
      break_until_repair("drain " + node + " deadline=20s force", "undrain " + node);
      return;
    }
    lines_.insert(lines_.end(), {"disk " + node + " latency=50ms", "stop slow",
                                 "advance " + one_of({"20ms", "70ms"})});
    break_until_repair("crash " + node, "node " + node);
  }

  void operate() {
    const std::string node = any_node();
    if (chance(50)) {
      lines_.push_back("purge " + node);
    } else {
      break_until_repair("ineligible " + node, "eligible " + node);
    }
  }

  // A crash after a few steps falls inside the work that the next command sets off.
  void crash(const std::string& party, const std::string& restart) {
    const bool is_delayed = chance(60);
    break_until_repair(
        "crash " + party + (is_delayed ? fmt::format(" after={}", between(1, 8)) : ""), restart);
    if (is_delayed) {
      if (chance(50)) {
        run_job();
      } else {
        act_on_job();
      }
    }
  }

  // The restore comes near the end of the script, since the witness makes fewer checks after it.
  void go_towards_restore(int moves_left) {
    constexpr int kMovesAfter = 6;
    if (moves_left > kMovesAfter && (moves_left == 20 || chance(10)))
      lines_.emplace_back("snapshot");
    if (moves_left != kMovesAfter) return;
    if (chance(50)) cut_network();
    lines_.insert(lines_.end(), {"restore", "advance " + one_of({"1s", "25s", "25s"})});
    repairs_.emplace_back("confirm");
  }

  void crash_server() { crash("server", "server"); }

  void change_leader() {
    switch (between(1, 4)) {
      case 1: crash_server(); break;
      case 2: break_until_repair("freeze server", "thaw server"); break;
      case 3: break_until_repair("quorum cuts-off-leader", "quorum back"); break;
      default: break_until_repair("quorum lost", "quorum back");
    }
  }

  void crash_agent() {
    const std::string node = any_node();
    const std::string changes =
        has_networks_ ? each_of({{"", fmt::format(" address=198.51.100.{}", lines_.size() % 250)},
                                 {"", " bridge=overlaps", " bridge=ok"}})
                      : "";
    crash(node, "node " + node + (chance(10) ? " store_lost" : "") + changes);
  }

  void lose_machine() {
    const std::string node = any_node();
    lines_.push_back(one_of({"destroy ", "reboot "}) + node);
    if (chance(60)) repairs_.push_back("reboot " + node);
  }

  void end_machine() {
    const std::string node = any_node();
    if (chance(30)) break_until_repair("partition " + node, "heal " + node);
    if (chance(30)) {
      lines_.push_back("shut-down " + node);
    } else {
      lines_.push_back("notice " + node +
                       one_of({"", " ends_in=30s", " ends_in=30s", " ends_in=2m"}));
      if (chance(30)) repairs_.push_back("notice " + node + " withdrawn");
    }
    if (chance(50)) lines_.push_back("advance " + one_of({"12s", "31s"}));
    repairs_.push_back("reboot " + node);
  }

  void drain() {
    const std::string nodes = any_node() + (chance(30) ? "," + any_node() : "");
    if (chance(25)) {
      lines_.push_back("rebalance " + one_of({"web", "api"}));
      return;
    }
    break_until_repair("drain " + nodes +
                           each_of({{" deadline=0s", " deadline=-1s", " deadline=4s",
                                     " deadline=30s", " deadline=2m", " deadline=20s force"},
                                    {"", "", " ignore_system"}}),
                       "undrain " + nodes);
  }

  void taint() {
    const std::string node = any_node();
    if (chance(40)) {
      break_until_repair(one_of({"unfit ", "unfit ", "ail "}) + node, "fit " + node);
      return;
    }
    const std::string key = one_of({"gpu", "gpu", "out-of-service"});
    break_until_repair(fmt::format("taint {} {}:", node, key) +
                           one_of({"NoSchedule", "PreferNoSchedule", "NoExecute", "NoExecute"}),
                       fmt::format("taint {} {}-", node, key));
  }

  // Fails all or most of the nodes, to exercise the zone brake.
  void fail_many() {
    Strings failing;
    const int percent = chance(50) ? 100 : 65;
    for (int number = 1; number <= nodes_; ++number) {
      if (failing.empty() || chance(percent)) failing.push_back(fmt::format("n{}", number));
    }
    const bool freezes = chance(50);
    const std::string repair = freezes ? "thaw " : "heal ";
    lines_.push_back((freezes ? "freeze " : "partition ") + join(failing, ","));
    lines_.push_back("advance " + one_of({"12s", "25s", "45s"}));
    repairs_.push_back(repair + failing[0]);
    repairs_.push_back(repair + join(failing, ","));
  }

  void trouble_vault() {
    if (chance(20)) {
      lines_.emplace_back("vault revokes");
      return;
    }
    break_until_repair("vault " + one_of({"slow", "sealed", "down"}), "vault up");
    if (chance(40)) lines_.push_back("advance " + one_of({"25s", "70s"}));
  }

  void cut_network() {
    const std::string node = any_node();
    break_until_repair("partition " + node, "heal " + node);
  }

  void change_weather() {
    break_until_repair(
        "network" + each_of({{"", " losses=10"}, {"", " repeats=20"}, {"", " reorders=10"}}),
        "network losses=0 repeats=0 reorders=0");
    // Quick reboots leave a node's hello messages in flight.
    const std::string node = any_node();
    for (int left = chance(25) ? 3 : 0; left > 0; --left)
      lines_.insert(lines_.end(), {"reboot " + node, "advance 60ms"});
  }

  void fail_disk() {
    const std::string party = any_party();
    lines_.push_back(fmt::format("disk {} failures={}", party, between(1, 6)));
    if (party == "server" || chance(70)) return;
    // The crash loses whatever the agent does meanwhile.
    lines_.insert(lines_.end(), {"stop " + any_job(), "advance 1s"});
    break_until_repair("crash " + party, "node " + party);
  }

  void freeze() {
    const std::string party = any_party();
    break_until_repair("freeze " + party, "thaw " + party);
  }

  void set_clock() {
    const std::string party = any_party();
    lines_.push_back("clock " + party +
                     " off_by=" + one_of({"0s", "2s", "-2s", "40s", "-40s", "5m", "-5m"}));
  }

  int nodes_;
  bool has_quorum_;  // There are three servers.
  bool has_short_passes_;
  bool has_small_pieces_;
  bool has_restore_;
  bool has_networks_;
  bool has_vault_;
  bool has_services_ = false;  // With deployments, checks and templates.
  bool has_shop_ = false;
  Strings lines_;
  Strings repairs_;
  StringMap work_;  // This map and those below are keyed by job.
  StringMap last_runs_;
};

}  // namespace

Strings write_script(std::uint64_t seed, int nodes) {
  return seed % 10 == 0 && nodes == 0 ? write_hook_script(seed) : Author(seed, nodes).write();
}

}  // namespace drover::sim
