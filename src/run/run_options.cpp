#include "run/run_options.hpp"

#include <spdlog/fmt/fmt.h>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/split.hpp>

#include "input/numbers.hpp"
#include "store/checkpoint.hpp"

namespace furrow {
namespace {

constexpr i64 most_workers_of_a_kind = 1024;
constexpr double shortest_watchdog = 0.5;
constexpr double shortest_checkpoint_interval = 0.01;

std::vector<int> gpu_ids_in(Options& options) {
  std::vector<int> ids;
  for (const std::string& word : options.list("gpu-ids")) {
    std::vector<std::string> pieces;
    boost::split(pieces, word, boost::is_any_of(", "), boost::token_compress_on);
    for (const std::string& piece : pieces) {
      const std::optional<i64> id = parse_integer(piece);
      if (!id || *id < 0 || *id >= most_workers_of_a_kind || std::ssize(ids) == most_workers_of_a_kind) {
        options.refuse("gpu-ids", "is not a list of GPU ids, such as 0,1");
      }
      ids.push_back(static_cast<int>(*id));
    }
  }
  return ids;
}

Shard shard_in(Options& options) {
  const std::string text = options.text("shard");
  const std::size_t slash = text.find('/');
  const std::optional<i64> index = parse_integer(text.substr(0, slash));
  const std::optional<i64> count =
      slash == std::string::npos ? std::nullopt : parse_integer(text.substr(slash + 1));
  if (!index || !count || *index < 0 || *index >= *count || *count > i64{most_shards}) {
    options.refuse("shard", fmt::format("is not I/N with I from 0 to N-1 and N at most {}", most_shards));
  }
  return {static_cast<u64>(*index), static_cast<u64>(*count)};
}

double duration_of_at_least(Options& options, std::string_view name, double least) {
  const double seconds = options.duration(name);
  if (seconds < least) options.refuse(name, fmt::format("is below the shortest, {:g}s", least));
  return seconds;
}

std::vector<std::string> repeatable_arguments(Options::Given given) {
  for (const char* once : {"out", "config", "shard", "fresh", "resume-file"}) given.erase(once);
  std::vector<std::string> arguments;
  for (const auto& [name, values] : given)
    arguments.push_back(fmt::format("--{}={}", name, boost::join(values, ",")));
  return arguments;
}

}  // namespace

const std::vector<Option>& run_option_declarations() {
  using Kind = Option::Kind;
  static const std::vector<Option> declarations = {
      {.name = "out", .placeholder = "DIR", .help = "The run directory [runs/<job>-<fingerprint>]"},
      {.name = "config", .placeholder = "FILE", .help = "Options from a JSON file; the command line wins"},
      {.name = "gpu-ids",
       .alias = "gpus",
       .placeholder = "0,1",
       .help = "This node's GPUs, shared among its ranks [all]",
       .kind = Kind::list},
      {.name = "cpu", .help = "Use no GPU", .kind = Kind::flag, .excludes = {"gpu-ids"}},
      {.name = "cpu-threads",
       .placeholder = "N",
       .help = "CPU workers for each rank, beside any GPUs [without GPUs, its share of the cores]"},
      {.name = "threads", .placeholder = "N", .help = "Threads in a CUDA block", .fallback = "256"},
      {.name = "blocks-per-sm",
       .placeholder = "N",
       .help = "The most CUDA blocks for each multiprocessor [no limit]"},
      {.name = "reduce",
       .placeholder = "auto|nccl|mpi",
       .help = "How tallies are summed",
       .fallback = "auto"},
      {.name = "time-limit", .placeholder = "T", .help = "Save and stop after T, such as 30s, 4h or 1:30:00"},
      {.name = "checkpoint-every",
       .placeholder = "T",
       .help = "The most work that a crash may cost",
       .fallback = "3s"},
      {.name = "watchdog",
       .placeholder = "T",
       .help = "End the run when a rank or a launch is silent this long",
       .fallback = "120s"},
      {.name = "shard", .placeholder = "I/N", .help = "Do only part I of N, from 0, in DIR/shard-I-of-N"},
      {.name = "fresh", .help = "Start over, and set the directory's last run aside", .kind = Kind::flag},
      {.name = "resume-file",
       .placeholder = "FILE",
       .help = "For batch scripts: write the arguments that resume this run, each ended by a NUL"},
      {.name = "progress",
       .placeholder = "auto|bar|lines|none",
       .help = "How to show progress on stderr",
       .fallback = "auto"},
      {.name = "json", .help = "Print summary.json in place of the table", .kind = Kind::flag},
  };
  return declarations;
}

RunOptions take_run_options(Options::Given& given) {
  Options::Given own;
  for (const Option& option : run_option_declarations()) own.insert(given.extract(option.name));
  const Options::Files no_files;
  Options options(run_option_declarations(), own, no_files);

  RunOptions run{
      .out = std::nullopt,
      .shard = std::nullopt,
      .fresh = options.flag("fresh"),
      .devices = {.gpu_ids = gpu_ids_in(options), .cpu_only = options.flag("cpu")},
      .launch = {.threads = static_cast<int>(options.count("threads", 1, 1024)),
                 .blocks_per_sm =
                     options.has("blocks-per-sm") ? options.count("blocks-per-sm", 1, 1 << 20) : 0},
      .reduce = options.choice("reduce", {"auto", "nccl", "mpi"}),
      .time_limit = std::nullopt,
      .checkpoint_every = duration_of_at_least(options, "checkpoint-every", shortest_checkpoint_interval),
      .watchdog = duration_of_at_least(options, "watchdog", shortest_watchdog),
      .progress = options.choice("progress", {"auto", "bar", "lines", "none"}),
      .json = options.flag("json"),
      .resume_file = std::nullopt,
      .repeatable = repeatable_arguments(own)};
  if (options.has("resume-file")) run.resume_file = options.text("resume-file");
  if (options.has("out")) run.out = options.text("out");
  if (run.out == "") options.refuse("out", "is not a directory's name");
  if (options.has("shard")) run.shard = shard_in(options);
  if (options.has("time-limit")) run.time_limit = options.duration("time-limit");
  if (options.has("cpu-threads")) {
    run.devices.cpu_threads = static_cast<int>(
        options.integer("cpu-threads", run.devices.cpu_only ? 1 : 0, most_workers_of_a_kind));
  }
  return run;
}

}  // namespace furrow
