// operator root keyring.

#include "agent/api/types/keyring.h"

#include "io/os/system.h"
#include "programs/cli/output.h"
#include "programs/cli/session.h"
#include "programs/cli/tables.h"

namespace drover::cli {
namespace {

int print_keys(const Invocation& invocation, const std::vector<types::RootKey>& keys) {
  Rows rows{{"Key", "State", "Create Time", "Publish Time"}};
  for (const types::RootKey& key : keys)
    rows.push_back({id_cell(key.KeyID, invocation.on("verbose")), key.State,
                    format_time(key.CreateTime),
                    key.PublishTime == Instant{} ? "" : format_time(key.PublishTime)});
  print_table("", rows);
  return 0;
}

ExitCode list_keys(const Invocation& invocation) {
  const Json reply = TRY(TRY(Session::open(invocation)).get("operator/keyring/keys"));
  return invocation.on("json")
             ? print_json(reply)
             : print_keys(invocation, from_json<std::vector<types::RootKey>>(reply));
}

ExitCode rotate_keys(const Invocation& invocation) {
  if (invocation.on("now") == invocation.given("prepublish"))
    return invalid("give either -now or -prepublish");
  StringMap query{{"full", invocation.on("full") ? "true" : ""}};
  if (invocation.given("prepublish")) {
    const Duration delay = parse_duration(invocation.value("prepublish")).value_or(0s);
    if (delay <= 0s || delay > 24h * 3650)
      return invalid("the flag -prepublish takes a duration of up to ten years, as in 24h");
    query["publish_time"] = std::to_string((os::wall_time() + delay).time_since_epoch().count());
  }
  return print_keys(invocation,
                    {TRY(TRY(Session::open(invocation))
                             .put<types::Rotated>("operator/keyring/rotate", JsonObject{}, query))
                         .Key});
}

ExitCode remove_key(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  std::string id = invocation.argument(0);
  if (!Uuid::parse(id)) {
    auto keys = TRY(session.get<std::vector<types::RootKey>>("operator/keyring/keys"));
    std::erase_if(keys, [&](const types::RootKey& key) { return id_cell(key.KeyID, false) != id; });
    if (keys.size() != 1) return not_found("{} is not the id of exactly one key", quote(id));
    id = keys[0].KeyID;
  }
  TRY(session.remove("operator/keyring/key/" + id,
                     {{"force", invocation.on("force") ? "true" : ""}}));
  print("Removed encryption key {}\n", id);
  return 0;
}

}  // namespace

Commands keyring_commands() {
  return {{"operator root keyring list",
           "",
           "List the keys that sign identities and seal variables",
           "",
           {json_flag(), verbose_flag()},
           list_keys},
          {"operator root keyring rotate",
           "",
           "Make a new key",
           "Older keys stay for as long as a token or a variable needs them.",
           {{"now", "", "Use it at once."},
            {"prepublish", "DURATION", "Announce it now, and use it after this long."},
            {"full", "", "With -now, seal every variable anew with it."},
            verbose_flag()},
           rotate_keys},
          {"operator root keyring remove",
           "ID",
           "Remove a key that is not active",
           "A key that a variable needs is never removed.",
           {{"force", "", "Even if running tasks hold its tokens, which are then refused."}},
           remove_key}};
}

}  // namespace drover::cli
