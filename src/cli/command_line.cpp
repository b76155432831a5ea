#include "cli/command_line.hpp"

#include <spdlog/fmt/fmt.h>

#include <CLI/CLI.hpp>
#include <filesystem>

#include "cluster/reducer.hpp"
#include "run/run_options.hpp"

namespace furrow {
namespace {

using Command = CommandLine::Command;

/// Shows an option as "--paths N", without CLI11's notes on types and counts.
class HelpFormatter final : public CLI::Formatter {
 public:
  /// The usage line leaves out `only_job`, as a command line may.
  explicit HelpFormatter(std::string only_job) : only_job_(std::move(only_job)) { column_width(30); }

  std::string make_usage(const CLI::App* app, std::string name) const override {
    const bool implied = app->get_parent() != nullptr && app->get_name() == only_job_;
    return Formatter::make_usage(app, implied ? app->get_parent()->get_name() : name);
  }

  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_type_name().empty() ? "" : " " + option->get_type_name();
  }

 private:
  std::string only_job_;
};

class Parser {
 public:
  Parser(const std::string& program, const std::vector<JobType>& jobs)
      : program_(program),
        only_job_(jobs.size() == 1 ? jobs[0].name : ""),
        app_("Runs large, splittable jobs on GPUs and CPUs: alone, under mpirun or under Slurm.", program) {
    app_.formatter(std::make_shared<HelpFormatter>(only_job_));
    app_.set_version_flag("--version", version(), "Print the version and what this build supports");
    app_.require_subcommand(0, 1);
    std::vector<std::string> first_examples;
    for (const JobType& job : jobs) {
      CLI::App& command = add_command(job.name, Command::run, job.description, job.examples, &job);
      for (const Option& option : job.options) add_option(command, option, "Job options");
      add_run_options(command, {});
      if (!job.examples.empty()) first_examples.push_back(job.examples.front());
      if (jobs.size() == 1) {
        command.footer(
            examples(job.examples) +
            "\n\nOther commands, each with its own --help: resume, status, split, merge, report, devices.");
      }
    }
    add_directory_commands(jobs);
    app_.footer(examples(first_examples) +
                fmt::format("\n\nEach command has its own --help. Put `mpirun -np N` or `srun` "
                            "before a line to spread it over ranks.\nThe same line again resumes a run."));
  }

  CommandLine parse(const std::vector<const char*>& words) {
    try {
      app_.parse(static_cast<int>(words.size()), words.data());
    } catch (const CLI::CallForHelp&) {
      return {.text = app_.help()};
    } catch (const CLI::CallForVersion& version) {
      return {.text = fmt::format("{}\n", version.what())};
    } catch (const CLI::ParseError& error) {
      const std::vector<CLI::App*> chosen = app_.get_subcommands();
      // The value of an unknown option counts as a directory, which CLI11 would complain of first.
      const std::vector<std::string> unknown = app_.remaining(true);
      std::string cause = unknown.empty() ? error.what() : CLI::ExtrasError(unknown).what();
      if (!unknown.empty() && !chosen.empty() && chosen[0]->get_name() == "resume")
        cause += ". A run keeps its job's options, and only its size can change";
      throw InputError(fmt::format(
          "{}; see {} {}--help", cause, program_,
          chosen.empty() || chosen[0]->get_name() == only_job_ ? "" : chosen[0]->get_name() + " "));
    }
    if (line_.command == Command::print) throw InputError("name a job or a command\n\n" + app_.help());
    return line_;
  }

 private:
  static std::string version() {
    const auto part = [](const char* name, const std::string& version) {
      return version.empty() ? fmt::format("without {}", name) : fmt::format("{} {}", name, version);
    };
    return fmt::format("furrow {} ({}, {}, {})", FURROW_VERSION, Cluster::mpi_version(),
                       part("CUDA", cuda_version()), part("NCCL", nccl_version()));
  }

  [[nodiscard]] std::string examples(const std::vector<std::string>& lines) const {
    std::string text = lines.empty() ? "" : "Examples:";
    for (const std::string& line : lines) text += fmt::format("\n  {} {}", program_, line);
    return text;
  }

  CLI::App& add_command(const std::string& name, Command command, const std::string& description,
                        const std::vector<std::string>& example_lines, const JobType* job = nullptr) {
    CLI::App& app = *app_.add_subcommand(name, description);
    app.group(job != nullptr ? "Jobs" : "Commands")->footer(examples(example_lines));
    app.callback([this, command, job] {
      line_.command = command;
      line_.job = job;
    });
    return app;
  }

  void add_option(CLI::App& command, const Option& option, const std::string& group) {
    std::string names = "--" + option.name;
    if (option.letter != 0) names = fmt::format("-{},{}", option.letter, names);
    if (!option.alias.empty()) names += ",--" + option.alias;
    const std::string help =
        option.fallback.empty() ? option.help : fmt::format("{} [{}]", option.help, option.fallback);
    const auto keep = [this, name = option.name](const std::vector<std::string>& values) {
      line_.given[name] = values;
      return true;
    };

    CLI::Option* added = option.kind == Option::Kind::flag ? command.add_flag(names)->description(help)
                                                           : command.add_option(names, keep, help);
    added->group(group)->type_name(option.placeholder);
    if (option.kind == Option::Kind::flag) {
      added->each([keep](const std::string& value) { keep({value.empty() ? "true" : value}); });
    } else if (option.kind == Option::Kind::list) {
      added->expected(1, -1)->allow_extra_args();
    } else {
      added->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    }
  }

  void add_run_options(CLI::App& command, const std::set<std::string>& left_out) {
    for (const Option& option : run_option_declarations()) {
      if (!left_out.contains(option.name)) add_option(command, option, "Run options");
    }
  }

  /// The sizes of all the jobs, and the flags that say how such a size is typed.
  void add_size_options(CLI::App& command, const std::vector<JobType>& jobs) {
    for (const JobType& job : jobs) {
      const auto is_size = [](const Option& option) { return option.role == Option::Role::size; };
      if (std::ranges::none_of(job.options, is_size)) continue;
      for (Option option : job.options) {
        const bool is_spelling = option.role == Option::Role::reading && option.kind == Option::Kind::flag;
        if (!(is_size(option) || is_spelling) || command.get_option_no_throw("--" + option.name) != nullptr)
          continue;
        option.fallback.clear();
        option.letter = 0;
        if (!is_spelling) option.help = fmt::format("The new size, for a run of {}", job.name);
        add_option(command, option, "To grow the run");
      }
    }
  }

  void add_directory_commands(const std::vector<JobType>& jobs) {
    const auto add_directories = [&](CLI::App& command, const std::string& help, int most) {
      command.add_option("DIR", line_.directories, help)->required()->expected(1, most)->type_name("");
    };
    const Option json{.name = "json", .help = "Print JSON", .kind = Option::Kind::flag};

    CLI::App& resume = add_command("resume", Command::resume, "Go on with the run in a directory, or grow it",
                                   {"resume runs/book", "resume runs/book --cpu --time-limit 4h"});
    add_directories(resume, "The run directory", 1);
    add_run_options(resume, {"out"});
    add_size_options(resume, jobs);

    CLI::App& status =
        add_command("status", Command::status, "Show how far a run has come, without disturbing it",
                    {"status runs/book", "status runs/book --json"});
    add_directories(status, "A run directory, or one that holds shards or parts", 1);
    add_option(status, json, "Options");

    CLI::App& split =
        add_command("split", Command::split, "Share what a run has left among several directories",
                    {"split runs/scan 8 --out runs/parts"});
    split
        .add_option_function<std::string>(
            "DIR", [this](const std::string& path) { line_.directories = {path}; }, "The run directory")
        ->required()
        ->type_name("");
    split.add_option("N", line_.parts, "The number of parts")->required()->type_name("");
    add_option(split, {.name = "out", .placeholder = "DIR", .help = "Where the parts go (required)"},
               "Options");

    CLI::App& merge =
        add_command("merge", Command::merge, "Join the parts or the shards of a job into one run",
                    {"merge runs/scan runs/parts --out runs/whole", "merge runs/scan --out runs/scan",
                     "merge here/shard-0-of-2 there/shard-1-of-2 --out whole"});
    add_directories(merge, "Run directories, or ones that hold shards or parts", -1);
    add_option(merge,
               {.name = "out", .placeholder = "DIR", .help = "The directory of the merged run (required)"},
               "Options");
    add_option(merge,
               {.name = "fresh",
                .help = "Set aside the run that --out holds, and leave out an earlier job's shards",
                .kind = Option::Kind::flag},
               "Options");
    add_option(merge, json, "Options");

    CLI::App& report = add_command("report", Command::report,
                                   "Write a run's report.html again, with its plots", {"report runs/book"});
    add_directories(report, "The run directory", 1);

    CLI::App& devices = add_command("devices", Command::devices,
                                    "List the GPUs and CPUs that each rank would use", {"devices"});
    add_run_options(devices,
                    {"out", "config", "threads", "blocks-per-sm", "reduce", "time-limit", "checkpoint-every",
                     "watchdog", "shard", "fresh", "resume-file", "progress", "json"});
    add_option(devices, json, "Run options");
  }

  std::string program_;
  std::string only_job_;
  CLI::App app_;
  CommandLine line_;
};

}  // namespace

CommandLine parse_command_line(int argc, char** argv, const std::vector<JobType>& jobs) {
  std::vector<const char*> words(argv, argv + argc);
  const std::string_view first = argc > 1 ? argv[1] : "-";
  if (jobs.size() == 1 && first.starts_with('-') && first != "--version")
    words.insert(words.begin() + 1, jobs[0].name.c_str());
  return Parser(std::filesystem::path(argv[0]).filename(), jobs).parse(words);
}

}  // namespace furrow
