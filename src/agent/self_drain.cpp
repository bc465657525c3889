#include "agent/self_drain.h"

#include "agent/api/types/nodes.h"
#include "base/json.h"
#include "io/os/log.h"

namespace drover::agent {
namespace {

void ask(api::Agent& agent, std::string method, std::string_view route, std::string body,
         std::function<void(const net::Response&)> then) {
  agent.client->ask_server(
      {.method = std::move(method),
       .target = fmt::format("/v1/node/{}{}", agent.client->node().id.text(), route),
       .body = std::move(body)},
      net::on_answer(std::move(then)));
}

// silence: without an answer the drain may still be running, so keep waiting.
void await_end(api::Agent& agent, const net::Callback& done) {
  ask(agent, "GET", "", "", [&agent, done](const net::Response& answer) {
    if (answer.status == 404 ||
        (answer.status == 200 &&
         !from_json<api::types::NodeStub>(parse_json(answer.body).value_or(nullptr)).Drain)) {
      log::info("the drain has ended");
      done();
    } else {
      agent.loop.after(250ms, [&agent, done] { await_end(agent, done); });
    }
  });
}

}  // namespace

void drain_self(api::Agent& agent, const formats::AgentConfig::DrainOnShutdown& settings,
                net::Callback done) {
  constexpr Duration kForLastReports = 10s;
  log::info("draining this node before exiting; signal again to exit now");
  agent.loop.after(settings.deadline + kForLastReports, [done] {
    log::warn("the drain is not known to be complete by its deadline");
    done();
  });
  const Json spec{{"Deadline", settings.force ? -1 : settings.deadline.count()},
                  {"IgnoreSystemJobs", settings.ignore_system_jobs}};
  const Json body{{"DrainSpec", spec}, {"Meta", JsonObject{{"message", "shutting down"}}}};
  ask(agent, "PUT", "/drain", to_text(body),
      [&agent, done = std::move(done)](const net::Response& answer) {
        if (answer.status != 200) log::warn("cannot drain: {}", answer.body);
        if (answer.status == 200) {
          await_end(agent, done);
        } else {
          done();
        }
      });
}

}  // namespace drover::agent
