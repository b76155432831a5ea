// The job of a function that Python has compiled.
#pragma once

#include "furrow/form.hpp"

namespace furrow::binding {

/// Of the functor, whose members lie end to end and are followed by a Fault.
struct Member {
  enum class Kind { boolean, integer, real, array, collector };

  std::string name;  ///< Also of its option, which a number and a histogram have.
  Kind kind;
  CollectorKind collector{};
  std::vector<u64> shape{};  ///< Of an array: one length or two.
  std::string bytes{};       ///< Of an array.
};

using HostEntry = void (*)(const FormLaunch*);

struct CompiledFunction {
  enum class Form { monte_carlo, search, best };

  Form form;
  u64 code_hash;
  std::vector<Member> members;
  std::size_t spare_words;          ///< After the Fault, for the functor's own use.
  std::vector<std::string> names;   ///< Of a Monte Carlo function's values.
  std::vector<std::string> faults;  ///< As in FormFunction.
  bool signed_indices;
  bool integer_scores;
  std::shared_ptr<const std::vector<u64>> indices;

  /// These compile, if they must. Any thread may call them.
  std::function<HostEntry(bool for_workers)> host_entry;  ///< If not for them, it may be slow.
  std::function<std::string(int architecture)> gpu_code;
};

/// The option whose file is the run's copy of the source.
inline constexpr std::string_view source_option = "python-source";

/// `defaults` has a value for each member's option, and may have others, for --help to show.
JobType function_job(JobType type, CompiledFunction function, const Options::Given& defaults);

}  // namespace furrow::binding
