#include <fcntl.h>
#include <sqlite3.h>

#include <algorithm>

#include "store/store.h"

namespace drover::store {
namespace {

using Database = std::unique_ptr<sqlite3, decltype(&sqlite3_close)>;
using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

class Sqlite final : public Store {
 public:
  explicit Sqlite(os::Path file) : file_(std::move(file)) {}

  Status open() {
    sqlite3* handle = nullptr;
    const int result = sqlite3_open(file_.c_str(), &handle);
    database_.reset(handle);
    if (result != SQLITE_OK) return error();
    TRY(execute(
        "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
        "CREATE TABLE IF NOT EXISTS records (key INTEGER PRIMARY KEY, value BLOB NOT NULL)"));
    put_ = TRY(prepare("INSERT OR REPLACE INTO records VALUES (?, ?)"));
    erase_ = TRY(prepare("DELETE FROM records WHERE key = ?"));
    reserve_journal();
    return {};
  }

  Result<protocol::Rows> load() override {
    const Statement select = TRY(prepare("SELECT key, value FROM records"));
    protocol::Rows rows;
    int result = SQLITE_OK;
    while ((result = sqlite3_step(select.get())) == SQLITE_ROW) {
      const auto* bytes = static_cast<const char*>(sqlite3_column_blob(select.get(), 1));
      rows.emplace_hint(rows.end(), sqlite3_column_int64(select.get(), 0),
                        std::string(bytes, bytes + sqlite3_column_bytes(select.get(), 1)));
    }
    if (result != SQLITE_DONE) return error();
    return rows;
  }

  Status commit(const protocol::Batch& batch) override { return transact("BEGIN", batch); }

  Status replace(const protocol::Batch& batch) override {
    return transact("BEGIN; DELETE FROM records", batch);
  }

 private:
  Status transact(const char* opening, const protocol::Batch& batch) {
    Status status = execute(opening).and_then([&] { return write(batch); });
    // SQLite rolls back by itself after some errors, and then refuses this, harmlessly.
    if (!status) sqlite3_exec(database_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    return status;
  }

  Status write(const protocol::Batch& batch) {
    for (const auto& [key, value] : batch) {
      sqlite3_stmt* statement = value ? put_.get() : erase_.get();
      sqlite3_bind_int64(statement, 1, static_cast<sqlite3_int64>(key));
      if (value) sqlite3_bind_blob64(statement, 2, value->data(), value->size(), SQLITE_STATIC);
      sqlite3_step(statement);
      if (sqlite3_reset(statement) != SQLITE_OK) return error();
    }
    return execute("COMMIT");
  }

  // Sets disk space aside for the journal, so that when a task fills the disk, the order to stop
  // that task can still be stored. Where the file system cannot, there is simply no reserve.
  void reserve_journal() const {
    constexpr std::uintmax_t kReserve = 8U << 20U;  // The journal is reused from about 4 MiB.
    std::error_code ignored;
    const std::uintmax_t available = std::filesystem::space(file_, ignored).available;
    if (const Result<os::Fd> journal = os::open_file(file_.native() + "-wal", O_WRONLY)) {
      fallocate(journal->get(), FALLOC_FL_KEEP_SIZE, 0,
                static_cast<off_t>(std::min(kReserve, available / 8)));
    }
  }

  [[nodiscard]] Failure error() const {
    return unavailable("{}: {}", file_.native(), sqlite3_errmsg(database_.get()));
  }

  Status execute(const char* sql) {
    if (sqlite3_exec(database_.get(), sql, nullptr, nullptr, nullptr) != SQLITE_OK) return error();
    return {};
  }

  Result<Statement> prepare(const char* sql) {
    sqlite3_stmt* statement = nullptr;
    if (sqlite3_prepare_v2(database_.get(), sql, -1, &statement, nullptr) != SQLITE_OK)
      return error();
    return Statement(statement, sqlite3_finalize);
  }

  os::Path file_;
  Database database_{nullptr, sqlite3_close};
  Statement put_{nullptr, sqlite3_finalize};
  Statement erase_{nullptr, sqlite3_finalize};
};

}  // namespace

Result<std::unique_ptr<Store>> open_sqlite(const os::Path& file) {
  auto store = std::make_unique<Sqlite>(file);
  TRY(store->open());
  return store;
}

}  // namespace drover::store
