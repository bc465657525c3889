#include <fcntl.h>
#include <sqlite3.h>
#include <zlib.h>

#include <algorithm>

#include "io/store/log_end.h"
#include "io/store/store.h"

namespace drover::store {
namespace {

using Database = std::unique_ptr<sqlite3, decltype(&sqlite3_close)>;
using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

// SQLite does not notice a changed byte or a lost row. So each row has a checksum, and one more
// table has the number of rows and the sum of their keys.
constexpr const char* kAddChecks =
    "ALTER TABLE records ADD COLUMN checksum INTEGER;"
    "UPDATE records SET checksum = checksum_of(key, value);"
    "CREATE TABLE totals AS SELECT count(*) AS row_count, ifnull(sum(key % (1 << 32)), 0) "
    "AS key_sum FROM records";
constexpr std::int64_t kKeyRange = std::int64_t{1} << 32U;  // So that the sum cannot overflow.

// The checksum is seeded with the key, so that a row under the wrong key fails too.
std::int64_t checksum_of(std::int64_t key, const void* bytes, std::size_t size) {
  return static_cast<std::int64_t>(
      crc32_z(static_cast<std::uint32_t>(key), static_cast<const Bytef*>(bytes), size));
}

void checksum_in_sql(sqlite3_context* context, int, sqlite3_value** values) {
  const void* bytes = sqlite3_value_blob(values[1]);
  sqlite3_result_int64(
      context, checksum_of(sqlite3_value_int64(values[0]), bytes, sqlite3_value_bytes(values[1])));
}

class Sqlite final : public Store {
 public:
  explicit Sqlite(os::Path file) : file_(std::move(file)) {}

  Status open() {
    // SQLite would treat an empty file as a new database. The "-end" file exists only once the
    // database has had a header, so the two together mean damage.
    if (std::error_code ignored; std::filesystem::file_size(file_, ignored) == 0 &&
                                 std::filesystem::exists(file_.native() + "-end", ignored))
      return invalid("the store is damaged: it is empty, and its rows are lost");
    if (std::error_code ignored; !std::filesystem::exists(file_, ignored))
      std::filesystem::remove(file_.native() + "-end", ignored);
    sqlite3* handle = nullptr;
    const int result = sqlite3_open(file_.c_str(), &handle);
    database_.reset(handle);
    if (result != SQLITE_OK) return error();
    TRY(execute(
        "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
        "PRAGMA schema_version"));  // A read opens the log.
    TRY(watch_log());
    TRY(execute(
        "CREATE TABLE IF NOT EXISTS records (key INTEGER PRIMARY KEY, value BLOB NOT NULL)"));
    sqlite3_create_function(handle, "checksum_of", 2, SQLITE_UTF8, nullptr, checksum_in_sql,
                            nullptr, nullptr);
    reserve_journal();
    return {};
  }

  Result<durable::Rows> load() override {
    const bool is_checked = has_column("records", "checksum") || has_column("totals", "key_sum");
    const Statement select = TRY(prepare("SELECT * FROM records"));
    durable::Rows rows;
    Totals found;
    int result = SQLITE_OK;
    while ((result = sqlite3_step(select.get())) == SQLITE_ROW) {
      const std::int64_t key = sqlite3_column_int64(select.get(), 0);
      const auto* bytes = static_cast<const char*>(sqlite3_column_blob(select.get(), 1));
      const int size = sqlite3_column_bytes(select.get(), 1);
      if (is_checked && sqlite3_column_int64(select.get(), 2) != checksum_of(key, bytes, size))
        return invalid("row {} is damaged: its checksum does not match", key);
      rows.emplace_hint(rows.end(), key, std::string(bytes, bytes + size));
      found.add(key, 1);
    }
    if (result != SQLITE_DONE) return error();
    if (is_checked) TRY(check_totals(found));
    return rows;
  }

  Status commit(const durable::Batch& batch) override { return transact(batch, false); }
  Status replace(const durable::Batch& batch) override { return transact(batch, true); }

 private:
  struct Totals {
    std::int64_t row_count = 0;
    std::int64_t key_sum = 0;

    void add(std::int64_t key, int sign) {
      row_count += sign;
      key_sum += sign * (key % kKeyRange);
    }
  };

  Status watch_log() {
    const LogEnd& end = log_end_.emplace(TRY(LogEnd::open(file_)));
    int frames = 0;
    if (const std::optional<int> noted = end.noted_frames();
        noted &&
        sqlite3_wal_checkpoint_v2(database_.get(), nullptr, SQLITE_CHECKPOINT_PASSIVE, &frames,
                                  nullptr) == SQLITE_OK &&
        frames < *noted) {
      // A checkpoint on close would delete the damaged log, and the next start would find nothing
      // wrong.
      sqlite3_db_config(database_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
      return invalid(
          "the store is damaged: its latest rows are lost, since only {} of the {} frames in "
          "{}-wal can be read",
          frames, *noted, file_.filename().native());
    }
    sqlite3_wal_hook(database_.get(), after_commit, this);
    return {};
  }

  // This hook replaces SQLite's own, so it must also run the checkpoints.
  static int after_commit(void* self, sqlite3* database, const char* name, int frames) {
    constexpr int kFramesPerCheckpoint = 1000;
    if (const std::optional<LogEnd>& end = static_cast<Sqlite*>(self)->log_end_) end->note(frames);
    if (frames >= kFramesPerCheckpoint) sqlite3_wal_checkpoint(database, name);
    return SQLITE_OK;
  }

  bool has_column(const char* table, const char* column) {
    return sqlite3_table_column_metadata(database_.get(), nullptr, table, column, nullptr, nullptr,
                                         nullptr, nullptr, nullptr) == SQLITE_OK;
  }

  Status check_totals(const Totals& found) {
    const Result<Statement> select = prepare("SELECT row_count, key_sum FROM totals");
    if (!select || sqlite3_step(select->get()) != SQLITE_ROW)
      return invalid("the store is damaged: the count of its rows is missing");
    const std::int64_t missing = sqlite3_column_int64(select->get(), 0) - found.row_count;
    const std::int64_t keys = sqlite3_column_int64(select->get(), 1) - found.key_sum;
    if (missing == 0 && keys == 0) return {};
    if (missing == 1) return invalid("the store is damaged: row {} is missing", keys);
    return invalid("the store is damaged: its rows are not the {} that were written",
                   found.row_count + missing);
  }

  Status transact(const durable::Batch& batch, bool replaces) {
    Status status = execute("BEGIN").and_then([&] { return write(batch, replaces); });
    if (status) return {};
    // SQLite rolls back by itself after some errors, and then refuses this, harmlessly.
    sqlite3_exec(database_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    count_.reset();  // Its table may have been rolled back too.
    return status;
  }

  Status prepare_to_write() {
    // A store of format 1 has no checks until it is first written to, so a refusal changes nothing.
    if (!has_column("records", "checksum")) TRY(execute(kAddChecks));
    update_ = TRY(
        prepare("UPDATE records SET value = ?2, checksum = checksum_of(?1, ?2) WHERE key = ?1"));
    insert_ = TRY(prepare("INSERT INTO records VALUES (?1, ?2, checksum_of(?1, ?2))"));
    erase_ = TRY(prepare("DELETE FROM records WHERE key = ?"));
    count_ = TRY(prepare("UPDATE totals SET row_count = row_count + ?, key_sum = key_sum + ?"));
    return {};
  }

  // Returns whether it has changed a row.
  Result<bool> run(const Statement& statement, std::int64_t first,
                   const std::optional<std::string>& value = {}) {
    sqlite3_bind_int64(statement.get(), 1, first);
    if (value) sqlite3_bind_blob64(statement.get(), 2, value->data(), value->size(), SQLITE_STATIC);
    sqlite3_step(statement.get());
    if (sqlite3_reset(statement.get()) != SQLITE_OK) return error();
    return sqlite3_changes(database_.get()) > 0;
  }

  Status write(const durable::Batch& batch, bool replaces) {
    if (count_ == nullptr) TRY(prepare_to_write());
    if (replaces) TRY(execute("DELETE FROM records; UPDATE totals SET row_count = 0, key_sum = 0"));
    Totals added;
    for (const auto& [serial, value] : batch) {
      const auto key = static_cast<std::int64_t>(serial);
      if (!value && TRY(run(erase_, key))) added.add(key, -1);
      if (value && !TRY(run(update_, key, value)) && TRY(run(insert_, key, value)))
        added.add(key, 1);
    }
    sqlite3_bind_int64(count_.get(), 2, added.key_sum);
    if (added.row_count != 0 || added.key_sum != 0) TRY(run(count_, added.row_count));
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
    const int code = sqlite3_errcode(database_.get());
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB)
      return invalid("the store is damaged: {}", sqlite3_errmsg(database_.get()));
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

  std::optional<LogEnd> log_end_;
  Database database_{nullptr, sqlite3_close};
  Statement update_{nullptr, sqlite3_finalize};
  Statement insert_{nullptr, sqlite3_finalize};
  Statement count_{nullptr, sqlite3_finalize};
  Statement erase_{nullptr, sqlite3_finalize};
};

}  // namespace

Result<std::unique_ptr<Store>> open_sqlite(const os::Path& file) {
  auto store = std::make_unique<Sqlite>(file);
  TRY(store->open());
  return store;
}

}  // namespace drover::store
