// Commands that sign a user in: login, and ui.

#include "agent/api/types/sign_in.h"
#include "base/digest.h"
#include "io/net/blocking_http.h"
#include "io/net/http_server.h"
#include "io/os/files.h"
#include "io/os/spawn.h"
#include "io/os/system.h"
#include "programs/cli/output.h"
#include "programs/cli/session.h"
#include "programs/drover/acl_records.h"

namespace drover::cli {
namespace {

constexpr std::string_view kCallbackPath = "/oidc/callback";

bool open_in_browser(const std::string& address) {
  return net::parse_server(address) && os::spawn({{"xdg-open", address}, {-1, -1, -1}});
}

std::string value_in(const net::Url& url, std::string_view name) {
  const std::string* value = lookup(url.query, name);
  return value == nullptr ? "" : *value;
}

// Sends the user to the provider, and returns the address to which the provider sends them back.
Result<net::Url> await_callback(const std::string& address, net::Endpoint where) {
  constexpr Duration kPatience = 10min;
  const std::string state = value_in(TRY(net::parse_server(address)), "state");
  if (where.host == "localhost") where.host = "127.0.0.1";
  net::Loop loop;
  Result<net::Url> answer = unavailable("nobody signed in within {}", format_duration(kPatience));
  const auto serve = [&](const net::Request& request,
                         const std::shared_ptr<net::Exchange>& exchange) {
    // Any page in the browser can send a request here, but none knows the state.
    if (request.url.path != kCallbackPath || value_in(request.url, "state") != state) {
      exchange->reply(net::refusal(404, "This is not the sign-in that is under way."));
      return;
    }
    answer = request.url;
    exchange->begin({200, {{"Content-Type", "text/plain; charset=utf-8"}}, ""}, [&, exchange] {
      exchange->write("You can close this page, and go back to the terminal.\n", [&, exchange] {
        exchange->end();
        loop.after(50ms, [&] { loop.stop(); });
      });
    });
    loop.after(1s, [&] { loop.stop(); });
  };
  const auto listener = TRY(net::Listener::open(loop, {where}, [&](net::Listener::Arrival arrival) {
    net::serve_http(loop, std::move(arrival), std::make_shared<net::HttpService>(), serve);
  }));
  complain("{} sign in at:\n\n  {}\n\n",
           open_in_browser(address) ? "If no browser opens," : "With a browser,", address);
  loop.after(kPatience, [&] { loop.stop(); });
  loop.run();
  return answer;
}

Result<Json> log_in_by_browser(Session& session, const std::string& method,
                               const std::string& callback) {
  const net::Endpoint where = TRY(net::parse_endpoint(callback, 80));
  JsonObject body{{"AuthMethodName", method},
                  {"RedirectURI", fmt::format("http://{}{}", callback, kCallbackPath)},
                  {"ClientNonce", to_hex(os::random_bytes(20))}};
  const net::Url answer = TRY(
      await_callback(TRY(session.put<types::AuthUrl>("acl/oidc/auth-url", body)).AuthURL, where));
  if (const std::string error = value_in(answer, "error"); !error.empty())
    return invalid("the provider refuses: {} {}", error, value_in(answer, "error_description"));
  body.insert({{"Code", value_in(answer, "code")},
               {"State", value_in(answer, "state")},
               {"Iss", value_in(answer, "iss")}});
  return session.put("acl/oidc/complete-auth", body);
}

ExitCode log_in(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const auto methods = TRY(session.get<std::vector<types::AuthMethodStub>>("acl/auth-methods"));
  const std::string name = invocation.value("method");
  const auto method = std::ranges::find_if(methods, [&](const types::AuthMethodStub& each) {
    return name.empty() ? each.Default : each.Name == name;
  });
  if (method == methods.end())
    return not_found(
        "there is no {}: see `drover acl auth-method list`",
        name.empty() ? "default auth method, so give -method" : "auth method " + quote(name));
  std::string jwt = invocation.value("login-token");
  if (jwt.empty() != (method->Type == "OIDC"))
    return invalid("{} is of the type {}, and so {} -login-token", quote(method->Name),
                   method->Type, jwt.empty() ? "needs" : "takes no");
  if (jwt == "-") jwt = clean_text(TRY(os::read_input(jwt)));
  return show_token(
      invocation,
      TRY(jwt.empty()
              ? log_in_by_browser(session, method->Name,
                                  invocation.value("oidc-callback-addr", "localhost:4649"))
              : session.put("acl/login", {{"AuthMethodName", method->Name}, {"LoginToken", jwt}})));
}

ExitCode open_page(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  std::string query;
  if (invocation.on("authenticate"))
    query = "?ott=" + TRY(session.put<types::OneTimeReceipt>("acl/token/onetime", JsonObject{}))
                          .OneTimeToken.OneTimeSecretID;
  const std::string page =
      fmt::format("{}://{}/ui/", session.server().scheme, net::authority_of(session.server()));
  if (!invocation.on("show-url") && open_in_browser(page + query)) {
    print("Opening URL {}\n", quote(page));
  } else {
    print("URL for web UI: {}{}\n", page, query);
  }
  return 0;
}

}  // namespace

Commands login_commands() {
  return {{"login",
           "",
           "Get a token, by signing in with another issuer",
           "An OIDC method opens a browser. Put the Secret ID that is printed in DROVER_TOKEN.",
           {{"method", "NAME", "Default: the default auth method."},
            {"login-token", "JWT", "For a JWT method. With -, it is read from standard input."},
            {"oidc-callback-addr", "HOST:PORT",
             "Where the browser is sent back to. Default: localhost:4649."},
            json_flag()},
           log_in},
          {"ui",
           "",
           "Open the web page",
           "",
           {{"authenticate", "", "Sign the page in with your token, by a link that works once."},
            {"show-url", "", "Print the address instead."}},
           open_page}};
}

}  // namespace drover::cli
