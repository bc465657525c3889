#include <gmock/gmock.h>

#include "base/codec.h"
#include "base/durable/gate.h"
#include "core/protocol/layout.h"
#include "core/protocol/messages.h"
#include "support/files.h"

namespace drover::testing {
namespace {

using durable::Batch;
using ::testing::HasSubstr;

class Gate : public ::testing::Test {
 protected:
  void hold(const std::string& name) {
    gate.hold(
        [this, name](bool durable) { released.push_back(durable ? name : name + " failed"); });
  }

  durable::Gate gate;
  Strings released;
};

TEST_F(Gate, HoldsEachReplyUntilItsOwnWritesAreStored) {
  hold("idle");
  gate.write({{1, "a"}});
  EXPECT_EQ(gate.begin_commit()(), (Batch{{1, "a"}}));
  hold("first");
  gate.write({{1, "b"}, {2, "x"}});
  gate.write_later([] { return Batch{{2, std::nullopt}}; });
  hold("second");
  EXPECT_FALSE(gate.begin_commit());
  EXPECT_EQ(released, Strings{"idle"});
  gate.committed();
  EXPECT_EQ(released, (Strings{"idle", "first"}));
  EXPECT_EQ(gate.begin_commit()(), (Batch{{1, "b"}, {2, std::nullopt}}));
  gate.committed();
  EXPECT_EQ(released, (Strings{"idle", "first", "second"}));
}

TEST_F(Gate, RetriesUnderNewerWrites) {
  gate.write({{1, "old"}, {2, "kept"}});
  hold("reply");
  const Batch failed = gate.begin_commit()();
  gate.write({{1, "new"}});
  gate.retry(failed);
  EXPECT_EQ(released, Strings{});
  EXPECT_EQ(gate.begin_commit()(), (Batch{{1, "new"}, {2, "kept"}}));
}

TEST_F(Gate, AbandoningFailsAllThatWaits) {
  gate.write({{1, "a"}});
  hold("reply");
  gate.abandon();
  EXPECT_EQ(released, Strings{"reply failed"});
  EXPECT_TRUE(gate.is_clear());
}

TEST(Codec, NumbersComeBackAtTheirLimits) {
  for (const std::int64_t number :
       {std::int64_t{0}, std::int64_t{-1}, std::int64_t{64}, INT64_MIN, INT64_MAX})
    EXPECT_EQ(from_bytes<std::int64_t>(to_bytes(number)).value(), number);
  EXPECT_THAT(error_of(from_bytes<int>(to_bytes(INT64_MAX))), HasSubstr("out of range"));
  EXPECT_THAT(error_of(from_bytes<model::Outcome>(to_bytes(9U))), HasSubstr("out of range"));
}

struct Older {
  int kept = 0;
};
struct Newer {
  int kept = 0;
  std::string added = "default";
};
LAYOUT(Older, FIELD(1, kept))
LAYOUT(Newer, FIELD(1, kept), FIELD(2, added))

TEST(Codec, AMemberMayBeAddedAtTheEnd) {
  EXPECT_EQ(
      from_bytes<std::vector<Newer>>(to_bytes(std::vector{Older{7}, Older{8}})).value()[1].added,
      "default");
  EXPECT_EQ(from_bytes<std::vector<Older>>(
                to_bytes(std::vector{Newer{7, std::string(300, 'x')}, Newer{8}}))
                .value()[1]
                .kept,
            8);
}

TEST(Codec, AFewBytesCannotAskForMuchMemory) {
  EXPECT_THAT(
      error_of(from_bytes<std::vector<Newer>>(to_bytes(1000U) + std::string(1000, '\0'), 4096)),
      HasSubstr("too much memory"));
}

TEST(MessageStream, DropsARepeatAndNoticesAGap) {
  protocol::LineToServer node;
  protocol::LineToNode server;
  const Strings sent{node.seal(protocol::Heartbeat{}), node.seal(protocol::Heartbeat{}),
                     node.seal(protocol::Heartbeat{})};
  EXPECT_TRUE(server.open(sent[0]).value().has_value());
  EXPECT_FALSE(server.open(sent[0]).value().has_value());
  EXPECT_EQ(error_of(server.open(sent[2])), "message 2 is missing");
}

TEST(MessageStream, RefusesAMessageThatIsCutAnywhere) {
  const std::string whole =
      protocol::LineToServer().seal(protocol::Hello{.node = {.name = "n1"}, .secret = "s"});
  for (std::size_t size = 0; size < whole.size(); ++size)
    EXPECT_THAT(error_of(protocol::LineToNode().open(whole.substr(0, size))),
                HasSubstr("malformed"))
        << size;
}

}  // namespace
}  // namespace drover::testing
