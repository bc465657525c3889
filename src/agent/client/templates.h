#pragma once

#include "agent/client/answer_feed.h"
#include "agent/drivers/task/start.h"

namespace drover::client {

using TellRendered = std::function<void(node::Rendered)>;

// Blocks until the task's tokens and `secret` blocks have come, and writes the tokens' files.
Result<node::Environment::Credentials> deliver_for_start(const Start& start, const AnswerFeed& feed,
                                                         const TellRendered& tell);

// Templates with `env = true` also add to `environment`.

// Blocks until every template has the data that it reads. Each attempt is reported to `tell`.
Status render_for_start(const Start& start, const AnswerFeed& feed, const Strings& denied_functions,
                        const TellRendered& tell, node::Environment& environment);
node::Rendered render_again(const node::Render& order, const Strings& denied_functions,
                            const TaskFolder& folder, node::Environment& environment);

// Looks at the file that a query names.
model::Answer stamp_of_file(const os::Path& alloc_root, const model::Query& query);

}  // namespace drover::client
