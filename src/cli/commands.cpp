#include "cli/commands.hpp"

#include "base/format.hpp"
#include "cli/progress_bar.hpp"
#include "cli/status_table.hpp"
#include "cli/terminal.hpp"
#include "input/numbers.hpp"
#include "run/calls.hpp"

namespace furrow {
namespace {

using Command = CommandLine::Command;

std::string path_word(const std::string& path) {
  return shell_word(path.starts_with('-') ? "./" + path : path);
}

/// Prints the summary and, for a run that has stopped, the command that resumes it.
ExitCode present(const Outcome& outcome, const Context& context, const std::string& program) {
  try {
    if (context.cluster.is_root()) print(outcome.text);
  } catch (const std::system_error& error) {
    context.log.warn("{}; the result is in {}", error.what(), outcome.directory);
  }
  if (outcome.is_complete) return outcome.has_passed ? exit_complete : exit_failed;
  context.log.info("{}: {} resume {}", outcome.can_resume ? "saved; to go on" : "to start over",
                   shell_word(program), path_word(outcome.directory));
  return exit_stopped;
}

std::string split_command(const Context& context, const std::vector<JobType>& jobs, const CommandLine& line,
                          const std::string& program) {
  const std::optional<WholeNumber> count = parse_whole(line.parts);
  if (!count || count->negative)
    throw InputError(
        fmt::format("\"{}\" is not a number of parts; write: split DIR N --out PARTS", line.parts));
  const std::string& directory = line.directories.front();
  const std::vector<std::string> parts = split_run(context, jobs, directory, count->size);
  return printable(
      fmt::format("{0} in {1}. Each goes on anywhere, like this one:\n  {2} resume {3}\nTo join them:\n"
                  "  {2} merge {4} {1} --out WHOLE\n",
                  counted(parts.size(), "part"), path_word(context.options.out.value()), shell_word(program),
                  path_word(parts.front()), path_word(directory)),
      "\n");
}

/// What a command that is the work of one process prints.
std::string text_of_command(const Context& context, const std::vector<JobType>& jobs, const CommandLine& line,
                            const std::string& program) {
  switch (line.command) {
    case Command::devices:
      return devices_table(context);
    case Command::split:
      return split_command(context, jobs, line, program);
    case Command::report:
      return report(jobs, line.directories.front(), context.request) + "\n";
    case Command::status: {
      const Json status = status_of_directory(jobs, line.directories.front());
      return context.options.json ? file_text(status) : status_table(status, program);
    }
    default:
      return line.text;
  }
}

}  // namespace

ExitCode run_command(Cluster& cluster, const std::vector<JobType>& jobs, const CommandLine& line,
                     const Invocation& invocation) {
  ProgressBar bar;
  const Request request{.options = {line.given.begin(), line.given.end()},
                        .files = line.command == Command::run ? invocation.presets.files : Options::Files(),
                        .on_progress = [&](const Progress& progress) { bar.show(progress); },
                        .on_message = print_message,
                        .stop = invocation.stop,
                        .draws_report = true,
                        .most_rows = 0};
  Context context(cluster, request, invocation.started);
  context.presets = invocation.presets.options;
  const std::string& program = invocation.program;
  if (line.command == Command::run) return present(run_request(context, {*line.job}, {}), context, program);
  if (line.command == Command::resume)
    return present(run_request(context, jobs, line.directories.front()), context, program);
  if (line.command == Command::merge)
    return present(as_user_input([&] { return merge_runs(context, jobs, line.directories); }), context,
                   program);

  if (line.command == Command::devices) context.find_devices();
  cluster.on_root(
      [&] { print(as_user_input([&] { return text_of_command(context, jobs, line, program); })); });
  return exit_complete;
}

}  // namespace furrow
