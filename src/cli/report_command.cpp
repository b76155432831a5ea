#include "cli/commands.hpp"
#include "run/recorder.hpp"

namespace furrow {

void report_command(const Context& context) {
  const Path path = context.line.directories.front();
  const Checkpoint seen = read_run(path).checkpoint;
  StoredJob stored(context, path, seen.definition, seen.definition.shard);
  if (stored.task.layout.shape().survey) stored.task.survey(seen.history.at("workers").size());
  as_user_input([&] {
    RunDirectory directory(path);
    Recorder(stored.task, stored.files, directory, directory.load()).rewrite_report();
  });
  print((path / report_name).string() + "\n");
}

}  // namespace furrow
