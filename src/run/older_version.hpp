// Tells whether a run that an older version of a job stored is of today's job.
#pragma once

#include "run/identity.hpp"
#include "run/task.hpp"

namespace furrow {

/// Whether `job`, an identity, is of one of the `older` versions.
bool is_older(const Json& job, const OlderVersions& older);

/// What makes the stored run again: its job.json, less the defaults that its version stored as if typed.
Json named_options(const Definition& stored, const OlderVersions& older);

/// `job` as the version of `later` would name it, if it is of an older one. Otherwise `job` itself. A default
/// that was stored may have been typed, so it stays where `later` names that option.
Json renamed(const Json& job, const Json& later, const OlderVersions& older);
Definition renamed(const Definition& stored, const Definition& later, const OlderVersions& older);
Definition renamed(const Definition& stored, const Task& task);

/// Whether `stored` is the task's job, under an older version.
bool needs_migration(const Definition& stored, const Task& task);

/// The identity that the task's job had under that version.
Json older_identity(const Task& task, const OlderVersion& older);

/// What the user should know of the results of a run that needs a migration. Empty if they are right.
std::string describe_corrections(const Definition& stored, const Task& task);

}  // namespace furrow
