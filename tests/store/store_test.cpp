#include "io/store/store.h"

#include <gmock/gmock.h>
#include <sqlite3.h>

#include "io/os/system.h"
#include "io/store/etcd/reader.h"
#include "support/etcd.h"

namespace drover::testing {
namespace {

using durable::Batch;
using durable::Rows;
using ::testing::HasSubstr;

std::string noise(Random& random, std::size_t size) {
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random.next());
  return bytes;
}

class OnAStore : public ::testing::Test {
 protected:
  void start_etcd() {
    if (etcd.emplace().is_installed()) return;
    ASSERT_NE(os::variable("DROVER_NO_SKIP"), "1") << "needs etcd";
    GTEST_SKIP() << "needs etcd";
  }

  // As a server that starts, or takes over, would.
  Rows reopen() {
    store.reset();
    if (etcd) {
      candidate.reset();
      store = store::etcd::open_writer(etcd->settings,
                                       candidate.emplace(etcd->settings, "a").await_term(), {});
    } else {
      store = store::open_sqlite(folder / "state.db").value();
    }
    return store->load().value();
  }

  TemporaryFolder folder;
  std::optional<Etcd> etcd;
  std::optional<Candidate> candidate;
  std::unique_ptr<store::Store> store;
};

class EveryStore : public OnAStore, public ::testing::WithParamInterface<std::string> {
  void SetUp() override {
    if (GetParam() == "etcd") start_etcd();
  }
};
INSTANTIATE_TEST_SUITE_P(, EveryStore, ::testing::Values("sqlite", "etcd"),
                         [](const auto& each) { return each.param; });

TEST_P(EveryStore, KeepsWhatWasCommitted) {
  EXPECT_EQ(reopen(), Rows{});
  ASSERT_TRUE(store->commit({{0, "header"}, {1, "old"}, {2, "gone"}}));
  ASSERT_TRUE(store->commit({{1, "new"}, {2, std::nullopt}, {3, std::nullopt}}));
  EXPECT_EQ(reopen(), (Rows{{0, "header"}, {1, "new"}}));
}

TEST_P(EveryStore, ReplacingLeavesNoOtherRow) {
  reopen();
  ASSERT_TRUE(store->commit({{0, "header"}, {1, "old"}}));
  ASSERT_TRUE(store->replace({{0, "other"}, {2, "new"}}));
  ASSERT_TRUE(store->commit({{3, "later"}}));
  EXPECT_EQ(reopen(), (Rows{{0, "other"}, {2, "new"}, {3, "later"}}));
}

TEST_P(EveryStore, TakesMoreRowsAndBytesThanOneTransactionOfEtcdDoes) {
  Random random(1);
  Rows rows{{0, noise(random, 2U << 20U)}};
  while (rows.size() < 1000) rows[random.next() >> 1U] = noise(random, 10);
  reopen();
  ASSERT_TRUE(store->commit({rows.begin(), rows.end()}));
  EXPECT_TRUE(reopen() == rows);
}

TEST_P(EveryStore, AgreesWithAMapThroughRandomCommitsAndRestarts) {
  Random random(7);
  Rows expected = reopen();
  for (int round = 0; round < 2; ++round) {
    for (int commits = 0; commits < 300; ++commits) {
      const std::uint64_t key = random.below(40);
      const auto value =
          random.below(3) == 0 ? std::nullopt : std::optional(noise(random, 1 + random.below(50)));
      ASSERT_TRUE(store->commit({{key, value}}));
      expected.erase(key);
      if (value) expected[key] = *value;
    }
    ASSERT_EQ(reopen(), expected);
  }
}

TEST_F(OnAStore, SqliteRefusesAFileThatIsNoDatabase) {
  const std::string text(4096, 'x');
  ASSERT_TRUE(os::write_file_durably(folder / "state.db", text));
  EXPECT_THAT(error_of(store::open_sqlite(folder / "state.db")),
              HasSubstr("the store is damaged: file is not a database"));
  EXPECT_EQ(read(folder / "state.db"), text);
}

class OnSqlite : public OnAStore {
 protected:
  void edit(const char* sql) {
    store.reset();
    sqlite3* database = nullptr;
    ASSERT_EQ(sqlite3_open((folder / "state.db").c_str(), &database), SQLITE_OK);
    EXPECT_EQ(sqlite3_exec(database, sql, nullptr, nullptr, nullptr), SQLITE_OK);
    sqlite3_close(database);
  }

  std::string refusal() {
    return error_of(store::open_sqlite(folder / "state.db").value()->load());
  }
};

TEST_F(OnSqlite, AFileOfFormatOneOpensWholeAndIsCheckedOnceWrittenTo) {
  edit(
      "CREATE TABLE records (key INTEGER PRIMARY KEY, value BLOB NOT NULL);"
      "INSERT INTO records VALUES (0, x'61'), (7, x'6200'), (9, x'63')");
  const std::string with_nul("b\0", 2);
  EXPECT_EQ(reopen(), (Rows{{0, "a"}, {7, with_nul}, {9, "c"}}));
  ASSERT_TRUE(store->commit({{9, std::nullopt}, {10, "d"}}));
  EXPECT_EQ(reopen(), (Rows{{0, "a"}, {7, with_nul}, {10, "d"}}));
  edit("UPDATE records SET value = x'6201' WHERE key = 7");
  EXPECT_THAT(refusal(), HasSubstr("row 7 is damaged"));
  edit("DELETE FROM records WHERE key = 7");
  EXPECT_THAT(refusal(), HasSubstr("row 7 is missing"));
}

TEST_F(OnSqlite, ADamagedLogAfterACrashIsNamedAtEveryStart) {
  reopen();
  ASSERT_TRUE(store->commit({{0, "the first"}}));
  ASSERT_TRUE(store->commit({{1, "the second"}}));
  const auto crashed = [&](std::string_view second) {
    const os::Path copy = folder / fmt::format("{}.db", second);
    for (const std::string suffix : {"", "-wal", "-end"}) {
      const std::string bytes = read(folder / ("state.db" + suffix));
      EXPECT_TRUE(
          os::write_file_durably(copy.native() + suffix, replace_all(bytes, "second", second)));
    }
    return copy;
  };
  EXPECT_EQ(store::open_sqlite(crashed("second")).value()->load().value().size(), 2U);
  const os::Path damaged = crashed("sekond");
  for (int start = 0; start < 2; ++start)
    EXPECT_THAT(error_of(store::open_sqlite(damaged)), HasSubstr("its latest rows are lost"));
}

TEST_F(OnSqlite, AnEmptiedFileOrADroppedTableIsNotTakenForANewStore) {
  reopen();
  ASSERT_TRUE(store->commit({{7, "a"}}));
  edit("DROP TABLE records");
  EXPECT_THAT(refusal(), HasSubstr("row 7 is missing"));
  ASSERT_TRUE(os::write_file_durably(folder / "state.db", ""));
  EXPECT_THAT(error_of(store::open_sqlite(folder / "state.db")), HasSubstr("it is empty"));
  std::filesystem::remove(folder / "state.db");
  EXPECT_EQ(reopen(), Rows{});
}

class OnEtcd : public OnAStore {
 protected:
  void SetUp() override { start_etcd(); }

  store::etcd::Pairs run(const std::function<void(store::etcd::Transaction&)>& fill) {
    store::etcd::Gateway gateway(etcd->settings, {30s});
    store::etcd::Transaction transaction = gateway.begin();
    fill(transaction);
    return gateway.run(transaction).value().pairs;
  }

  os::Flag never;
};

TEST_F(OnEtcd, ALeaderThatDoesNotKnowItIsDeposedCommitsNothing) {
  reopen();
  ASSERT_TRUE(store->commit({{0, "first"}}));
  const auto term = candidate->await_term();
  const auto unaware = std::make_shared<store::etcd::Term>(
      store::etcd::Pair{.created = term->revision, .lease = term->lease},
      Instant(os::time_since_boot()), 1h);
  const auto deposed = store::etcd::open_writer(etcd->settings, unaware, {});
  ASSERT_TRUE(deposed->load());
  reopen();
  EXPECT_THAT(error_of(deposed->commit({{0, "late"}})), HasSubstr("lease has ended"));
  EXPECT_EQ(reopen(), (Rows{{0, "first"}}));
}

TEST_F(OnEtcd, AFollowerGetsOnlyWhatIsNewUntilThatHasBeenFolded) {
  reopen();
  store::etcd::Reader follower(etcd->settings, never);
  ASSERT_TRUE(store->commit({{0, "header"}}));
  EXPECT_TRUE(follower.catch_up().value().is_whole);
  ASSERT_TRUE(store->commit({{1, "new"}}));
  EXPECT_EQ(follower.catch_up().value().batch, (Batch{{1, "new"}}));

  Random random(1);
  for (int i = 0; i < 12; ++i) ASSERT_TRUE(store->commit({{2, noise(random, 400U << 10U)}}));
  ASSERT_TRUE(store->commit({{2, "last"}}));
  for (int looks = 0; looks < 3000 && follower.read_base().value().place.number == 0; ++looks)
    std::ignore = never.is_raised_within(10ms);
  std::size_t size = 0;
  for (const auto& pair : run([](auto& all) { all.get("", "~"); })) size += pair.value.size();
  EXPECT_LT(size, 2U << 20U);
  const durable::Update whole = follower.catch_up().value();
  EXPECT_TRUE(whole.is_whole);
  EXPECT_EQ(whole.batch, (Batch{{0, "header"}, {1, "new"}, {2, "last"}}));
}

TEST_F(OnEtcd, AFollowerStartsOverWhenEtcdItselfHasGoneBack) {
  reopen();
  store::etcd::Reader follower(etcd->settings, never);
  ASSERT_TRUE(store->commit({{1, "lost"}}));
  ASSERT_TRUE(follower.catch_up());
  run([](auto& all) { all.erase(store::etcd::kHeadKey).erase("journal/", "journal0"); });
  reopen();
  ASSERT_TRUE(store->commit({{2, "a"}}));
  ASSERT_TRUE(store->commit({{3, "b"}}));
  const durable::Update whole = follower.catch_up().value();
  EXPECT_TRUE(whole.is_whole);
  EXPECT_EQ(whole.batch, (Batch{{2, "a"}, {3, "b"}}));
}

TEST_F(OnEtcd, AJournalOfANewerLayoutIsRefused) {
  reopen();
  run([](auto& all) {
    all.put(store::etcd::entry_key(1), "\x01\x04").put(store::etcd::kHeadKey, "1");
  });
  EXPECT_THAT(error_of(store->load()), HasSubstr("layout version 2"));
}

}  // namespace
}  // namespace drover::testing
