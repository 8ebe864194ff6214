#pragma once

#include <string>

#include "runtime.hpp"

namespace anymsg::bench {

/// Every operation and the memory of a parsed message, against all peers.
void run_operations(const Workload& workload);

/// Two threads against one, and ten times the input against once.
void run_scaling(const Workload& workload);

/// Loading the workload's schema, and reading its scalar fields, against libprotobuf.
void run_schema_use(const Workload& workload);

}  // namespace anymsg::bench
