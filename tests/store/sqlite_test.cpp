#include <gmock/gmock.h>

#include "store/store.h"
#include "support/files.h"

namespace drover::testing {
namespace {

TEST(Sqlite, KeepsWhatWasCommitted) {
  const TemporaryFolder folder;
  {
    const auto store = store::open_sqlite(folder / "state.db").value();
    ASSERT_TRUE(store->commit({{0, "header"}, {1, "old"}, {2, "gone"}}));
    ASSERT_TRUE(store->commit({{1, "new"}, {2, std::nullopt}, {3, std::nullopt}}));
  }
  EXPECT_EQ(store::open_sqlite(folder / "state.db").value()->load().value(),
            (protocol::Rows{{0, "header"}, {1, "new"}}));
}

TEST(Sqlite, RefusesAFileThatIsNoDatabase) {
  const TemporaryFolder folder;
  const std::string text(4096, 'x');
  ASSERT_TRUE(os::write_file_durably(folder / "state.db", text));
  EXPECT_THAT(error_of(store::open_sqlite(folder / "state.db")),
              ::testing::HasSubstr("state.db: file is not a database"));
  EXPECT_EQ(read(folder / "state.db"), text);
}

}  // namespace
}  // namespace drover::testing
