#include "core/protocol/stored.h"

#include <gmock/gmock.h>

#include <boost/algorithm/hex.hpp>

#include "base/codec.h"
#include "base/describe.h"
#include "base/json.h"
#include "base/unicode.h"
#include "core/cluster/layout.h"
#include "core/hooks/layout.h"
#include "core/node/layout.h"
#include "core/protocol/stored_hooks.h"
#include "programs/sim/script/script.h"
#include "support/files.h"

namespace drover::testing {
namespace {

using ::testing::HasSubstr;

TEST(Stores, OfAnotherFormatOrDamagedAreRefused) {
  EXPECT_THAT(error_of(protocol::decode_cluster(durable::Rows{{0, "\x01\x06"}})),
              HasSubstr("format version 3"));
  EXPECT_THAT(error_of(protocol::decode_node({{0, "\x01\x02"}, {7, "\x01\x09"}})),
              HasSubstr("row 7 is damaged"));
  EXPECT_THAT(error_of(protocol::decode_hooks({{0, "hooks 2"}})), HasSubstr("hooks 2"));
}

// By name, where the encoding goes by position.
template <class T>
Json named(const T& value) {
  if constexpr (layout::Struct<T>) {
    JsonObject object;
    layout::for_each_field<T>([&](const auto& field) {
      field.write(value, [&](const auto& member) { object[field.name] = named(member); });
    });
    return object;
  } else if constexpr (kIs<T, std::optional> || kIs<T, std::shared_ptr>) {
    return value ? named(*value) : Json();
  } else if constexpr (kIs<T, std::variant>) {
    return std::visit(
        [&]<class Held>(const Held& held) -> Json {
          return JsonArray{boost::mp11::mp_find<layout::Alternatives<T>, Held>::value, named(held)};
        },
        value);
  } else if constexpr (kIs<T, std::vector> || kIs<T, std::map> || kIs<T, SharedList>) {
    JsonArray items;
    for (const auto& item : value) items.push_back(named(item));
    return items;
  } else if constexpr (kIs<T, std::pair>) {
    return JsonArray{named(value.first), named(value.second)};
  } else if constexpr (std::is_enum_v<T>) {
    return enumerators_of(value).at(stored_number_of(value)).name;
  } else if constexpr (std::is_same_v<T, std::string>) {
    return Json(find_malformed_utf8(value) == std::string::npos ? value
                                                                : boost::algorithm::hex(value));
  } else if constexpr (std::is_arithmetic_v<T>) {
    return Json(value);
  } else {
    return Json(boost::algorithm::hex(to_bytes(value)));
  }
}

// The samples have the names that members had then.
std::string_view todays_name(std::string_view name) {
  return name == "vintage" ? "orders_version" : name;
}

// Every stored value must come back under its name, so moving or dropping a member fails here until
// it has a migration.
void expect_kept(const Json& stored, const Json& rewritten, const std::string& path) {
  if (stored.is_object()) {
    for (const auto& member : stored.get_object()) {
      expect_kept(member.value(), at(rewritten, todays_name(member.key())),
                  path + "." + std::string(member.key()));
    }
  } else if (stored.is_array() && items_of(stored).size() == items_of(rewritten).size()) {
    for (std::size_t i = 0; i < items_of(stored).size(); ++i)
      expect_kept(stored.at(i), rewritten.at(i), path);
  } else {
    EXPECT_EQ(to_text(rewritten), to_text(stored)) << path;
  }
}

using Reader = std::function<std::map<std::uint64_t, Json>(const durable::Rows&)>;

std::map<std::uint64_t, Json> read_server(const durable::Rows& rows) {
  const cluster::State state = protocol::decode_cluster(rows).value();
  std::map<std::uint64_t, Json> records{{0, named(state.counters())}};
  for (const cluster::Record& record : state.records())
    records[cluster::serial_of(record)] = named(record);
  return records;
}

std::map<std::uint64_t, Json> read_node(const durable::Rows& rows) {
  const protocol::StoredNode stored = protocol::decode_node(rows).value();
  std::map<std::uint64_t, Json> records{{0, named(stored.clock)}};
  for (const node::Record& record : stored.records)
    records[std::visit([](const auto& r) { return r.serial; }, record)] = named(record);
  return records;
}

std::map<std::uint64_t, Json> read_handler(const durable::Rows& rows) {
  const std::vector<hooks::Record> stored = protocol::decode_hooks(rows).value();
  std::map<std::uint64_t, Json> records{{0, JsonObject{}}};
  for (const hooks::Record& record : stored) records[record.serial] = named(record);
  return records;
}

void expect_rows_kept(std::string_view file, const Reader& reader) {
  durable::Rows rows;
  std::map<std::uint64_t, Json> expected;
  for (const std::string& line : split(trim(read(data(file))), "\n")) {
    rows[std::stoull(line)] = boost::algorithm::unhex(split(line, " ")[1]);
    expected[std::stoull(line)] = parse_json(line.substr(line.find_first_of("[{"))).value();
  }
  const std::map<std::uint64_t, Json> actual = reader(rows);
  ASSERT_EQ(actual.size(), rows.size());
  for (const auto& [key, json] : expected) expect_kept(json, actual.at(key), std::to_string(key));
}

TEST(Stores, InFormatOneOpenWhole) {
  expect_rows_kept("format-1/server.txt", read_server);
  expect_rows_kept("format-1/client.txt", read_node);
  expect_rows_kept("format-1/server-services.txt", read_server);
  expect_rows_kept("format-1/client-services.txt", read_node);
  expect_rows_kept("format-1/server-sets.txt", read_server);
  expect_rows_kept("format-1/client-sets.txt", read_node);
  expect_rows_kept("format-1/handler.txt", read_handler);
}

TEST(Stores, InFormatTwoOpenWhole) {
  for (const char* suffix : {"", "-services", "-sets", "-kept"}) {
    expect_rows_kept(fmt::format("format-2/server{}.txt", suffix), read_server);
    expect_rows_kept(fmt::format("format-2/client{}.txt", suffix), read_node);
  }
}

void write_samples(const std::string& suffix, const Strings& script) {
  sim::World world;
  for (const std::string& line : script) ASSERT_TRUE(sim::perform(world, line)) << line;
  const auto write = [&](const char* name, const durable::Rows& rows, const Reader& reader) {
    std::string text;
    for (const auto& [key, json] : reader(rows))
      text += fmt::format("{} {} {}\n", key, boost::algorithm::hex(rows.at(key)), to_text(json));
    ASSERT_TRUE(os::write_file_durably(
        testing::data(fmt::format("format-{}/{}{}.txt", protocol::kFormatVersion, name, suffix)),
        text));
  };
  if (const sim::HookAgent* handler = lookup(world.cloud.agents, "h")) {
    write("handler", handler->disk.rows(), read_handler);
    return;
  }
  write("server", world.server().disk.rows(), read_server);
  write("client", world.node("n1").disk.rows(), read_node);
}

// For a new format version: run with --gtest_also_run_disabled_tests, and keep what it writes.
TEST(Stores, DISABLED_WriteSamplesOfThisFormat) {
  const char* const run_victim =
      "run low priority=10 class=a static=80 : app on_signal=ignore kill_timeout=30s : proxy "
      "hook=prestart sidecar";
  write_samples(
      "", {"agent class=a", "node n2", "scheduler preempts",
           "run done type=batch class=a max_run_duration=1h : app runs_for=1s",
           "run crash class=a : app runs_for=1s exit=1 attempts=0",
           "run loop class=a : app runs_for=1s exit=1 delay=5m", run_victim,
           "run far spread prefers=b : app cpu=900", "run big : app cpu=5000", "scale big 2",
           "destroy n2", "advance 25s", "run high priority=90 class=a static=80 : app", "node n3",
           "run kept min_available=1 tolerates=gpu for=1m lost_after=1m prefers=c : app",
           "taint n3 gpu=yes:NoSchedule", "drain n1"});
  write_samples("-services",
                {"agent", "var web a", "run web rolls=1 check_every=2s limit=9 : app reads=var",
                 "advance 6s", "run web rolls=1 canary=1 check_every=2s : app reads=var release=2",
                 "run api : app reads=var", "advance 6s", "sicken web", "advance 2s"});
  const char* const restarting =
      "set train restarts=3 gang : lead coordinates ready_after=1s in_place : work parallelism=2 "
      "runs_for=4s fails_in=1 on_exit=FailJob action=RestartJobSet";
  write_samples("-sets", {"agent class=a", restarting,
                          "set done ttl=600 : a runs_for=1s decides : b enough=1 : c after=b",
                          "set flaky : a runs_for=1s exit=1 per_index=3", "advance 8s"});
  write_samples("-kept",
                {"agent", "var web a", "run web count=2 rolls=1 proven_after=4s : app reads=var",
                 "run db sticky retries=unlimited retry_delay=30s : app attempts=0",
                 "run work type=batch parameterized : app runs_for=1h", "dispatch work token=a",
                 "advance 10s", "kill-shim db", "var web b", "advance 1s"});

  write_samples("", {"flags api_wait=20s drain_timeout=10s", "handler h", "instance i1 balanced",
                     "instance i2,i3 blocked_for=ever", "instance i4", "terminate i1,i2,i4",
                     "interrupt i3", "advance 15s", "api refuses", "advance 30s"});
}

}  // namespace
}  // namespace drover::testing
