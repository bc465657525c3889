// What one version of Drover writes for another: snapshots, the node protocol, and a shim's files.

#include <gmock/gmock.h>

#include <boost/algorithm/hex.hpp>

#include "agent/drivers/task/run_files.h"
#include "agent/server/snapshot.h"
#include "base/codec.h"
#include "core/cluster/access/credentials.h"
#include "core/cluster/access/requests.h"
#include "core/protocol/messages.h"
#include "io/store/etcd/layout.h"
#include "io/store/packing.h"
#include "support/files.h"

namespace drover::testing {
namespace {

using ::testing::HasSubstr;

// A line holds a name, and bytes in hexadecimal.
std::string sample(std::string_view name) {
  for (const std::string& line : split(trim(read(data("format-1/contracts.txt"))), "\n")) {
    if (split(line, " ")[0] == name) return boost::algorithm::unhex(split(line, " ")[1]);
  }
  ADD_FAILURE() << "there is no sample " << name;
  return "";
}

template <class T>
T struct_in(const std::string& bytes) {
  T value;
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

template <class Message, class MessageStream>
Message message_in(std::string_view name) {
  return std::get<Message>(MessageStream().open(sample(name)).value().value());
}

TEST(VersionOne, OfTheNodeProtocolIsUnderstood) {
  const auto hello = message_in<protocol::Hello, protocol::LineToNode>("hello");
  EXPECT_EQ(std::tuple(hello.version, hello.node.name, hello.secret, hello.join_token,
                       hello.orders_version.index),
            std::tuple(1, "n1", "secret", "token", 9));
  EXPECT_EQ(std::tuple(hello.reports.at(0).outcome, hello.reports[0].name),
            std::tuple(model::Outcome::kFailed, "web.g[0]"));
  EXPECT_EQ((message_in<protocol::FollowerHello, protocol::LineToNode>("liaison").pass), "pass");
  const auto welcome = message_in<model::Welcome, protocol::LineToServer>("welcome");
  EXPECT_EQ(std::tuple(welcome.heartbeat_ttl, welcome.has_acls, welcome.orders_version.term),
            std::tuple(10s, true, 4));
  EXPECT_EQ((message_in<protocol::Refusal, protocol::LineToServer>("refusal").servers),
            (protocol::Servers{"a:1", {"b:1"}}));
  const auto orders = message_in<model::Orders, protocol::LineToServer>("orders");
  EXPECT_EQ(
      std::tuple(orders.specs.at(0).job->id, orders.assignments.at(0).stop, orders.abandon,
                 orders.forget),
      std::tuple("web", model::Urgency::kNow, std::vector{Uuid{5, 5}}, std::vector{Uuid{6, 6}}));
}

TEST(VersionOne, OfAShimsFilesIsUnderstood) {
  const auto record = struct_in<shim::Record>(sample("shim-record"));
  EXPECT_EQ(std::tuple(record.version, record.progress, record.exit_code, record.ended_at,
                       record.main_pid, record.container.get(), record.detail.get()),
            std::tuple(1, shim::Progress::kExited, 7, 99, 42, "c0ffee", "why"));
  // A shim of that version reads this many bytes at a time.
  EXPECT_EQ(sample("shim-command").size(), sizeof(shim::Command));
  const auto command = struct_in<shim::Command>(sample("shim-command"));
  EXPECT_EQ(std::tuple(command.verb, command.signal, command.signal_at, command.kill_at),
            std::tuple(shim::Verb::kStop, 2, 10, 20));
  shim::Launch launch;
  ASSERT_TRUE(launch.decode(sample("shim-launch")));
  EXPECT_EQ(std::tuple(launch.numbers.user, launch.directory, launch.environment,
                       launch.mounts.at(0).target),
            std::tuple(65534, "/work", Strings{"A=b"}, "/to"));
}

TEST(VersionOne, OfAnEntryInEtcdIsUnderstood) {
  const auto entry = from_bytes<store::etcd::Entry>(sample("etcd-entry")).value();
  EXPECT_EQ(std::tuple(entry.place.number, entry.place.writer, entry.previous_writer),
            std::tuple(3, 8, 7));
  EXPECT_EQ(store::unpack(entry.tail).value().batch,
            (durable::Batch{{1, "row"}, {2, std::nullopt}}));
}

TEST(VersionOne, OfASnapshotIsUnderstood) {
  const server::Snapshot snapshot = server::read_snapshot(sample("snapshot")).value();
  const cluster::State state(snapshot.counters, snapshot.records);
  EXPECT_EQ(std::tuple(snapshot.saved_by, state.counters().index, state.counters().bootstrapped_at),
            std::tuple("0.1.0", 9, 2));
  EXPECT_EQ(std::tuple(state.restoration()->status, state.token({1, 1})->pins.node_pool),
            std::tuple(cluster::RestoreStatus::kResumed, "gpu"));
  EXPECT_TRUE(cluster::credential_for(state, "", {})
                  .value()
                  .access.allows(model::Domain::kNamespace, "a", "read-job"));
}

TEST(Snapshots, ThatAreChangedOrCutAnywhereAreRefused) {
  const std::string whole = sample("snapshot");
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string changed = whole;
    changed[at] ^= 1;
    EXPECT_FALSE(server::read_snapshot(changed)) << at;
    EXPECT_FALSE(server::read_snapshot(whole.substr(0, at))) << at;
  }
  EXPECT_THAT(error_of(server::read_snapshot(replace_all(whole, "snapshot 1", "snapshot 2"))),
              HasSubstr(R"(format version "2")"));
}

TEST(Shims, OfANewerVersionAreRefused) {
  const TemporaryFolder folder;
  const shim::Record record{.version = shim::kRecordVersion + 1};
  const std::string name = Uuid{1, 1}.text() + ".1.record";
  ASSERT_TRUE(os::write_file_durably(folder / name,
                                     {reinterpret_cast<const char*>(&record), sizeof record}));
  EXPECT_THAT(error_of(client::RunFiles::open(folder / "", "/bin/sh")),
              HasSubstr("format version 2"));
}

}  // namespace
}  // namespace drover::testing
