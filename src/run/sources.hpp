// The files that furrow_add_job built this program from.
#pragma once

#include "base/json.hpp"

namespace furrow {

/// The hash of each one's tokens, by its name. Null in a program that was built another way.
Json program_sources();

/// One hash for them all, in which their names do not count.
std::string hash_of_sources(const Json& sources);

/// Names the files that differ.
std::string describe_edits(const Json& before, const Json& now);

/// The version under which format 1 stored a job of this program: the job's own, mixed with the sources'
/// bytes.
u64 format_1_version(u64 version);

}  // namespace furrow
