#include "agent/drivers/docker/joiner.h"

#include <poll.h>

#include "agent/contracts/engine_stream.h"
#include "agent/drivers/docker/container_spec.h"
#include "io/os/spawn.h"

namespace drover::client::docker {

namespace {

// The engine mounts a new /dev, so nothing in the image can stand in for these.
constexpr const char* kProgram = "/dev/drover-join";
constexpr const char* kNamespace = "/dev/drover-network";

JsonObject read_only_mount(const os::Path& source, const char* target) {
  return {{"Type", "bind"}, {"Source", source.native()}, {"Target", target}, {"ReadOnly", true}};
}

JsonObject joiner_spec(const Start& start, const JsonObject& task_spec) {
  const JsonObject host{
      {"NetworkMode", "host"},
      {"UsernsMode", "host"},
      {"Runtime", "runc"},
      {"AutoRemove", true},
      {"Init", false},
      {"CapDrop", JsonArray{"ALL"}},
      {"CapAdd", JsonArray{"SYS_ADMIN"}},
      {"SecurityOpt", JsonArray{"label=disable"}},
      {"LogConfig", JsonObject{{"Type", "none"}}},
      {"Mounts", JsonArray{read_only_mount(os::program_folder() / "drover-join", kProgram),
                           read_only_mount(start.network.space, kNamespace)}}};
  // By these a sweep finds one that was never started.
  const JsonObject labels{{kNodeLabel, start.order.node->id.text()},
                          {kRunLabel, name_of(start.order.id)}};
  return {{"Image", task_spec.at("Image")},
          {"Hostname", task_spec.at("Hostname")},
          {"Labels", labels},
          {"User", "0:0"},
          {"WorkingDir", "/"},
          {"Entrypoint", JsonArray{kProgram}},
          {"Cmd", JsonArray{kNamespace}},
          {"Healthcheck", JsonObject{{"Test", JsonArray{"NONE"}}}},
          {"OpenStdin", true},
          {"StdinOnce", true},
          {"HostConfig", host}};
}

Result<std::string> first_line_from(const os::Fd& output, const os::Patience& patience) {
  shim::EngineStream stream(false);
  std::string text;
  std::array<char, 512> buffer{};
  while (!contains(text, "\n")) {
    TRY(patience.await(output.get(), POLLIN));
    const ssize_t count = read(output.get(), buffer.data(), buffer.size());
    if (count < 0 && (errno == EINTR || errno == EAGAIN)) continue;
    if (count <= 0) break;
    stream.feed({buffer.data(), static_cast<std::size_t>(count)},
                [&](bool, std::string_view piece) { text += piece; });
  }
  return std::string(trim(text));
}

}  // namespace

Result<std::string> start_joiner(const Engine& engine, const Start& start,
                                 const JsonObject& task_spec, const std::string& name) {
  const os::Patience patience{1min, &start.progress.called_off};
  std::string id = text_at(TRY(engine.call({.method = "POST",
                                            .path = "/containers/create?name=" + name,
                                            .body = joiner_spec(start, task_spec),
                                            .patience = patience})),
                           "Id");
  start.held =
      TRY(engine.hijack({.method = "POST",
                         .path = "/containers/" + id + "/attach?stream=1&stdin=1&stdout=1&stderr=1",
                         .patience = patience}));
  TRY(engine.call({.method = "POST", .path = "/containers/" + id + "/start", .patience = patience})
          .map_error(
              [](const Error& error) { return Error{Error::Code::kUnavailable, error.message}; }));
  const std::string said = TRY(first_line_from(start.held, patience));
  if (said != "joined")
    return unavailable("drover-join: {}", said.empty() ? "it ended without a word" : said);
  return id;
}

}  // namespace drover::client::docker
