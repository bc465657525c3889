#include "agent/client/fetcher.h"

#include <sys/socket.h>

#include "base/reflect.h"
#include "io/os/spawn.h"

namespace drover::client {

Result<Fetcher> Fetcher::start(const os::Path& program, const fetch::Request& request, int folder,
                               int stream) {
  JsonWriter out;
  reflect::write<reflect::Keys::kMember>(out, request);
  const os::Fd instructions = TRY(os::file_holding(out.take()));
  os::Ends line = TRY(os::make_socket_pair());
  TRY(os::spawn({{program}, {instructions.get(), -1, -1, line.writer.get(), folder, stream}}));
  return Fetcher(std::move(line.reader));
}

Result<Strings> Fetcher::results(const os::Flag* called_off) const {
  const Result<std::string> text = os::read_patiently(line_.get(), {{}, called_off});
  if (!text) {  // Wait briefly for drover-fetch to exit, since its files are about to be removed.
    shutdown(line_.get(), SHUT_WR);
    std::ignore = os::read_patiently(line_.get(), {500ms});
    return Failure(text.error());
  }
  fetch::Answer answer{"drover-fetch ended without an answer", true};
  TRY(reflect::read<reflect::Keys::kMember>(parse_json(*text).value_or(nullptr), answer));
  if (answer.error.empty()) return answer.results;
  return fail(answer.may_pass ? Error::Code::kUnavailable : Error::Code::kInvalid, "{}",
              answer.error);
}

}  // namespace drover::client
