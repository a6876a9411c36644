#pragma once

#include <pgsandbox/results.hpp>

#include "session/operation.hpp"

namespace pgsandbox::session {

task<partitions_result> run_partitions(operation& op, partition_options options);

}  // namespace pgsandbox::session
