// A container's probes, as the checks of one service.

#include "formats/manifest/container.h"
#include "model/ranges.h"

namespace drover::formats {
namespace {

constexpr std::size_t kMostHeaders = 100;
constexpr int kMostTries = 1'000'000;

void read_target(Fields& handler, const std::map<std::string, int>& ports, model::Check& check) {
  const std::string port = handler.required_text("port");
  const int* named = lookup(ports, port);
  const int number = named != nullptr ? *named : parse_integer<int>(port).value_or(0);
  handler.require(port.empty() || (number > 0 && number <= model::kHighestPort), "port",
                  "{} is neither a port's number nor the name of one of the container's",
                  quote(port));
  check.port_label = std::to_string(number);
  handler.refuse("host");
}

void read_handler(Fields& probe, const std::map<std::string, int>& ports, PodText& text,
                  model::Check& check) {
  const bool is_script = probe.object("exec", [&](Fields& exec) {
    check.type = "script";
    check.args = text.expand(exec.texts("command"), exec.place().at("command"));
    exec.require(!check.args.empty(), "command", "it is required");
    if (check.args.empty()) return;
    check.command = check.args[0];
    check.args.erase(check.args.begin());
  });
  const bool is_http = probe.object("httpGet", [&](Fields& get) {
    check.type = "http";
    read_target(get, ports, check);
    check.path = PodText::literal(get.text("path", "/"));
    check.protocol = ascii_lower(get.choice("scheme", {"HTTP", "HTTPS"}));
    check.tls_skip_verify = true;  // As the kubelet does.
    get.list("httpHeaders", kMostHeaders, [&](Fields& header) {
      check.header[header.required_text("name")].push_back(PodText::literal(header.text("value")));
    });
  });
  const bool is_tcp = probe.object("tcpSocket", [&](Fields& socket) {
    check.type = "tcp";
    read_target(socket, ports, check);
  });
  probe.refuse("grpc terminationGracePeriodSeconds");
  probe.require((is_script ? 1 : 0) + (is_http ? 1 : 0) + (is_tcp ? 1 : 0) == 1 ||
                    !probe.raw("grpc").is_null(),
                "", "a probe needs exactly one of exec, httpGet and tcpSocket");
}

// As in Kubernetes, 0 asks for the default.
int count_or(Fields& probe, std::string_view key, int usual) {
  const int given = probe.whole(key, 0, kMostTries).value_or(0);
  return given > 0 ? given : usual;
}

}  // namespace

void read_probes(Fields& container, const std::map<std::string, int>& ports, PodText& text,
                 const std::string& service, model::Task& task) {
  std::vector<model::Check> checks;
  for (const std::string_view kind : {"startup", "readiness", "liveness"}) {
    container.object(fmt::format("{}Probe", kind), [&](Fields& probe) {
      probe.require(!task.lifecycle || (task.is_sidecar() && kind != "startup"), "",
                    "it is not supported in an init container");
      model::Check& check = checks.emplace_back(model::Check{.name = std::string(kind)});
      read_handler(probe, ports, text, check);
      check.initial_delay = probe.seconds("initialDelaySeconds").value_or(0s);
      check.interval = count_or(probe, "periodSeconds", 10) * 1s;
      check.timeout = count_or(probe, "timeoutSeconds", 1) * 1s;
      check.success_before_passing = count_or(probe, "successThreshold", 1);
      check.is_startup = kind == "startup";
      const int failures = count_or(probe, "failureThreshold", 3);
      if (kind == "readiness") {
        check.failures_before_critical = failures;
      } else {
        check.check_restart = {.limit = failures};
      }
      if (kind != "liveness") return;
      check.on_update = "ignore";
      check.initial_status = "passing";
    });
  }
  if (!checks.empty())
    task.services.push_back(
        {.name = service, .provider = "nomad", .cluster = "default", .checks = std::move(checks)});
}

}  // namespace drover::formats
