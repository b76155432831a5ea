#include "python/function_job.hpp"

#include <algorithm>
#include <atomic>
#include <cfloat>

#include "furrow/hash.hpp"
#include "python/gpu_module.hpp"

namespace furrow::binding {
namespace {

using Bytes = std::vector<std::byte>;
using SharedFunction = std::shared_ptr<const CompiledFunction>;

template <class T>
void append(Bytes& bytes, const T& value) {
  static_assert(sizeof(T) % sizeof(u64) == 0);
  const auto own = std::as_bytes(std::span(&value, 1));
  bytes.insert(bytes.end(), own.begin(), own.end());
}

bool is_histogram(const Member& member) {
  return member.kind == Member::Kind::collector && (member.collector == CollectorKind::histogram ||
                                                    member.collector == CollectorKind::weighted_histogram);
}

/// JSON has no numbers that are not finite, so those stay text.
double real_in(Options& options, const std::string& name) {
  const std::string text = options.text(name);
  if (text == "inf" || text == "-inf" || text == "nan") return std::stod(text);
  return options.real(name, -DBL_MAX, DBL_MAX);
}

void append_collector(Bytes& bytes, Options& options, const Member& member) {
  if (member.collector == CollectorKind::quantiles) return append(bytes, Quantiles());
  if (member.collector == CollectorKind::weighted_quantiles) return append(bytes, WeightedQuantiles());
  const std::vector<double> given = options.reals(member.name, -DBL_MAX, DBL_MAX);
  if (given.size() != 3 || given[2] < 1 || given[2] > UINT32_MAX || given[2] != std::floor(given[2]))
    options.refuse(member.name, "is not a histogram's low end, its high end and its number of bins");
  const auto bins = static_cast<u64>(given[2]);
  if (member.collector == CollectorKind::histogram) return append(bytes, Histogram(given[0], given[1], bins));
  append(bytes, WeightedHistogram(given[0], given[1], bins));
}

void append_member(Bytes& bytes, Options& options, const Member& member) {
  switch (member.kind) {
    case Member::Kind::boolean: {
      const bool truth = options.choice(member.name, {"false", "true"}) == "true";
      options.set(member.name, truth);
      return append(bytes, i64{truth});
    }
    case Member::Kind::integer: {
      const auto number = static_cast<i64>(options.seed(member.name));
      options.set(member.name, number);
      return append(bytes, number);
    }
    case Member::Kind::real:
      return append(bytes, real_in(options, member.name));
    case Member::Kind::array: {
      const std::span<const char> values = member.bytes;
      append(bytes, options.device() == nullptr ? values.data() : options.device()->upload(values));
      for (const u64 length : member.shape) append(bytes, length);
      return;
    }
    case Member::Kind::collector:
      return append_collector(bytes, options, member);
  }
}

std::size_t size_of(const Member& member) {
  static_assert(sizeof(Histogram) == sizeof(WeightedHistogram) && sizeof(Histogram) == sizeof(Quantiles) &&
                sizeof(Histogram) == sizeof(WeightedQuantiles));
  return member.kind == Member::Kind::collector ? sizeof(Histogram) : (1 + member.shape.size()) * sizeof(u64);
}

/// What is no option enters the job's identity here.
std::vector<std::pair<std::string, u64>> input_hashes_of(const CompiledFunction& function) {
  std::vector<std::pair<std::string, u64>> hashes = {{"options.code", function.code_hash}};
  for (const Member& member : function.members) {
    Hash hash;
    for (const u64 length : member.shape) hash.add(length);
    if (member.kind == Member::Kind::array)
      hashes.emplace_back("options.array " + member.name, hash.add(member.bytes).value());
    if (member.kind == Member::Kind::collector && !is_histogram(member))
      hashes.emplace_back("options.quantiles " + member.name, 0);
  }
  return hashes;
}

FormFunction form_function(const SharedFunction& function) {
  struct OnHost {
    std::atomic<HostEntry> entry;
    std::atomic<bool> suits_workers = false;
  };
  const auto host = std::make_shared<OnHost>();
  host->entry = function->host_entry(false);
  const auto make = [function, host](Options& options) {
    if (options.device() != nullptr && !options.device()->is_gpu() && !host->suits_workers) {
      host->entry = function->host_entry(true);
      host->suits_workers = true;
    }
    Bytes bytes;
    for (const Member& member : function->members) append_member(bytes, options, member);
    append(bytes, Fault());
    bytes.resize(bytes.size() + function->spare_words * sizeof(u64));
    return bytes;
  };
  return {.make = make,
          .on_cpu = [host](const FormLaunch& launch) { host->entry.load()(&launch); },
          .load_on_gpu = [function] { return load_on_current_gpu(function->gpu_code); },
          .faults = function->faults};
}

MonteCarloForm monte_carlo_form(const SharedFunction& function) {
  MonteCarloForm form{.function = form_function(function), .names = function->names};
  std::size_t offset = 0;
  for (const Member& member : function->members) {
    if (member.kind == Member::Kind::collector)
      form.collectors.push_back({member.name, member.collector, offset});
    offset += size_of(member);
  }
  return form;
}

std::vector<Option> options_of(const CompiledFunction& function) {
  std::vector<Option> options;
  for (const Member& member : function.members) {
    Option option{.name = member.name, .help = "A parameter of the function"};
    if (member.name.find('_', 1) != std::string::npos && member.name.front() != '_') {
      option.alias = member.name;
      std::ranges::replace(option.alias, '_', '-');
    }
    if (member.kind == Member::Kind::boolean) option.placeholder = "true|false";
    if (member.kind == Member::Kind::integer) option.placeholder = "N";
    if (member.kind == Member::Kind::real) option.placeholder = "X";
    if (is_histogram(member)) {
      option.placeholder = "LOW HIGH BINS";
      option.help = "A histogram";
      option.kind = Option::Kind::list;
    }
    if (!option.placeholder.empty()) options.push_back(std::move(option));
  }
  return options;
}

JobType with_form(JobType type, const SharedFunction& function) {
  const auto identify = [hashes = input_hashes_of(*function)](Options& options) {
    for (const auto& [name, hash] : hashes) options.set_input_hash(name, hash);
  };
  if (function->form == CompiledFunction::Form::monte_carlo) {
    return monte_carlo_job(std::move(type), [=](Options& options) {
      identify(options);
      // A stored sweep has 1 for 1.0, and whoever opens the run needs the type.
      for (const Member& member : function->members) {
        if (member.kind == Member::Kind::real && options.has("sweep"))
          options.set_input_hash("options.float " + member.name, 0);
      }
      return monte_carlo_form(function);
    });
  }
  const auto describe = [=](Options& options) {
    identify(options);
    return IndexForm{.function = form_function(function),
                     .signed_indices = function->signed_indices,
                     .indices = function->indices,
                     .integer_scores = function->integer_scores};
  };
  return function->form == CompiledFunction::Form::search ? search_job(std::move(type), describe)
                                                          : best_job(std::move(type), describe);
}

}  // namespace

JobType function_job(JobType type, CompiledFunction function, const Options::Given& defaults) {
  type.options = options_of(function);
  const std::size_t parameters = type.options.size();
  type = with_form(std::move(type), std::make_shared<const CompiledFunction>(std::move(function)));
  for (Option& option : type.options) {
    const auto given = defaults.find(option.name);
    const bool is_parameter = std::cmp_less(&option - type.options.data(), parameters);
    if (given == defaults.end() || (option.fallback.empty() && !is_parameter)) continue;
    option.fallback.clear();
    for (const std::string& value : given->second)
      option.fallback += (option.fallback.empty() ? "" : " ") + value;
  }
  type.options.push_back({.name = std::string(source_option),
                          .placeholder = "FILE",
                          .help = "What the run keeps for people to read [the function's source]",
                          .kind = Option::Kind::file,
                          .role = Option::Role::reading});
  return type;
}

}  // namespace furrow::binding
