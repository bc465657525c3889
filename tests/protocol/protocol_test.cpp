#include <gmock/gmock.h>

#include "base/json.h"
#include "protocol/gate.h"
#include "protocol/messages.h"
#include "protocol/stored.h"
#include "support/files.h"

namespace drover::testing {
namespace {

using protocol::Batch;
using ::testing::HasSubstr;

class Gate : public ::testing::Test {
 protected:
  void hold(const std::string& name) {
    gate.hold(
        [this, name](bool durable) { released.push_back(durable ? name : name + " failed"); });
  }

  protocol::Gate gate;
  Strings released;
};

TEST_F(Gate, HoldsEachReplyUntilItsOwnWritesAreStored) {
  hold("idle");
  gate.write({{1, "a"}});
  EXPECT_EQ(gate.begin_commit(), (Batch{{1, "a"}}));
  hold("first");
  gate.write({{1, "b"}, {2, "x"}});
  gate.write({{2, std::nullopt}});
  hold("second");
  EXPECT_EQ(gate.begin_commit(), std::nullopt);
  EXPECT_EQ(released, Strings{"idle"});
  gate.committed();
  EXPECT_EQ(released, (Strings{"idle", "first"}));
  EXPECT_EQ(gate.begin_commit(), (Batch{{1, "b"}, {2, std::nullopt}}));
  gate.committed();
  EXPECT_EQ(released, (Strings{"idle", "first", "second"}));
}

TEST_F(Gate, RetriesUnderNewerWrites) {
  gate.write({{1, "old"}, {2, "kept"}});
  hold("reply");
  const Batch failed = gate.begin_commit().value_or(Batch{});
  gate.write({{1, "new"}});
  gate.retry(failed);
  EXPECT_EQ(released, Strings{});
  EXPECT_EQ(gate.begin_commit(), (Batch{{1, "new"}, {2, "kept"}}));
}

TEST_F(Gate, AbandoningFailsAllThatWaits) {
  gate.write({{1, "a"}});
  hold("reply");
  gate.abandon();
  EXPECT_EQ(released, Strings{"reply failed"});
  EXPECT_TRUE(gate.is_clear());
}

TEST(Messages, MalformedOnesAreErrors) {
  for (const char* bytes :
       {"", "null", "[]", "{}", R"({"hello": 1})", R"({"reports": {"reports": [{"id": "x"}]}})"}) {
    EXPECT_FALSE(protocol::decode_node_message(bytes)) << bytes;
  }
  EXPECT_THAT(error_of(protocol::decode_node_message(R"({"hello": {"version": 2}})")),
              HasSubstr("version 2"));
}

TEST(Stores, OfAnotherFormatOrDamagedAreRefused) {
  EXPECT_THAT(error_of(protocol::decode_cluster({{0, R"({"format": 2})"}})),
              HasSubstr("format version 2"));
  EXPECT_THAT(error_of(protocol::decode_node({{0, R"({"format": 1})"}, {7, "{"}})),
              HasSubstr("record 7 is damaged"));
}

// Rows that an agent wrote in format 1. Every value in them must come back out, so renaming or
// dropping a stored member fails here until it has a migration.
void expect_kept(const Json& stored, const Json& rewritten, const std::string& path) {
  if (stored.is_object()) {
    for (const auto& member : stored.get_object()) {
      expect_kept(member.value(), at(rewritten, member.key()),
                  path + "." + std::string(member.key()));
    }
  } else if (stored.is_array() && items_of(stored).size() == items_of(rewritten).size()) {
    for (std::size_t i = 0; i < items_of(stored).size(); ++i)
      expect_kept(stored.at(i), rewritten.at(i), path);
  } else {
    EXPECT_EQ(to_text(rewritten), to_text(stored)) << path;
  }
}

void expect_rows_kept(std::string_view file,
                      const std::function<Batch(const protocol::Rows&)>& rewrite) {
  protocol::Rows rows;
  for (const std::string& line : split(trim(read(data(file))), "\n"))
    rows[std::stoull(line)] = line.substr(line.find('{'));
  const Batch rewritten = rewrite(rows);
  ASSERT_EQ(rewritten.size(), rows.size());
  for (const auto& [key, bytes] : rows) {
    expect_kept(parse_json(bytes).value(), parse_json(rewritten.at(key).value_or("")).value(),
                std::to_string(key));
  }
}

TEST(Stores, OfAServerInFormatOneOpenWhole) {
  expect_rows_kept("format-1/server.txt", [](const protocol::Rows& rows) {
    const cluster::State state = protocol::decode_cluster(rows).value();
    cluster::Changes all;
    const auto keep = [&](const auto& record) {
      return all.emplace(record->serial, record).second;
    };
    state.scan_nodes({}, keep);
    state.scan_evals({}, keep);
    state.scan_allocs({}, keep);
    state.scan_jobs({}, [&](const auto& job) {
      std::ranges::for_each(state.versions_of(job->serial), keep);
      std::ranges::for_each(state.slots_of(job->serial), keep);
      return keep(job);
    });
    return protocol::encode_changes(state.counters(), all);
  });
}

TEST(Stores, OfANodeInFormatOneOpenWhole) {
  expect_rows_kept("format-1/client.txt", [](const protocol::Rows& rows) {
    const protocol::StoredNode stored = protocol::decode_node(rows).value();
    node::Runner::Output all;
    for (const node::Record& record : stored.records)
      all.changes[std::visit([](const auto& r) { return r.serial; }, record)] = record;
    return protocol::encode_changes(stored.clock, all);
  });
}

}  // namespace
}  // namespace drover::testing
