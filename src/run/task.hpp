// A job made from its options, with the identity under which its work is stored.
#pragma once

#include <set>

#include "store/checkpoint.hpp"
#include "work/layout.hpp"

namespace furrow {

/// The options whose role is `size`, and those that one of them takes the place of.
std::set<std::string> size_names(const JobType& type);

struct Task {
  /// Throws InputError.
  Task(const JobType& of_type, const Options::Given& given, std::shared_ptr<Options::Files> inputs);

  const JobType& type;
  std::shared_ptr<Options::Files> files;
  std::shared_ptr<const Job> plain;  ///< As the options give it.
  std::shared_ptr<const Job> job;    ///< The same, or made of its segments.
  Definition definition;
  Layout layout;

  [[nodiscard]] RangeSet scope() const {
    return definition.scope.value_or(RangeSet(layout.part(definition.shard)));
  }
  /// Takes Definition::scope, after lay_out. Throws Misfit.
  void take_scope(std::optional<RangeSet> scope);

  /// Makes the run keep a copy even of an input that it would only name, as a part must.
  void copy_every_input();

  /// Those of `options`, which are an identity's or a job.json, that say how large such a job is.
  [[nodiscard]] Json size_in(const Json& options) const;
  [[nodiscard]] Json size() const { return size_in(definition.config); }
  [[nodiscard]] Json with_size(Json options, const Json& size) const;
  /// The same job and shard at another size.
  [[nodiscard]] std::shared_ptr<Task> at_size(const Json& size) const;

  /// Takes Definition::segments.
  void lay_out(const Json& segments);
  /// Gives a survey a group for each device.
  void lay_out_survey(std::size_t devices);
};

/// The job of a stored run, made again from its options and inputs. Throws InputError.
std::shared_ptr<Task> stored_task(const std::vector<JobType>& jobs, const Path& directory,
                                  const Definition& stored);

}  // namespace furrow
