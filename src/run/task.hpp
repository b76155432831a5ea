// A job made from its options, with the identity under which its work is stored.
#pragma once

#include "run/layout.hpp"
#include "store/checkpoint.hpp"

namespace furrow {

struct Task {
  /// Throws InputError.
  Task(const JobType& type, const Options::Given& given, const Options::Files& files, Shard shard);

  std::unique_ptr<Job> job;
  Definition definition;
  Layout layout;
  OlderVersions older_versions;

  /// Gives a survey a group for each device.
  void survey(std::size_t devices);

  [[nodiscard]] RangeSet scope() const { return RangeSet(layout.part(definition.shard)); }
};

/// Equal for two identities whose jobs give the same result.
std::string fingerprint_of(const Json& job);

/// What differs between two jobs, such as "--paths is 1000 there and 2000 here". Empty if
/// nothing.
std::string describe_difference(const Definition& there, const Definition& here);

}  // namespace furrow
