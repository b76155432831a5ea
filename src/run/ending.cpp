#include "run/ending.hpp"

#include "base/value_json.hpp"

namespace furrow {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Outcome, is_complete, has_passed, is_reused, can_resume, directory, result,
                                   columns, rows, files, summary, text)

namespace {

Outcome as_outcome(Ending ending, const Context& context) {
  const Json& run = ending.summary.at("run");
  Outcome outcome{
      .is_complete = ending.summary.at("status") == "complete",
      .has_passed = ending.passed,
      .is_reused = run.at("reused"),
      .can_resume = run.contains("directory"),
      .directory = run.value("directory", ""),
      .result = ending.result ? std::move(*ending.result) : fields_in(ending.summary.at("result")),
      .files = std::move(ending.files),
      .summary = file_text(ending.summary)};
  outcome.text = context.options.json ? outcome.summary : format_summary(ending.summary, ending.results);
  outcome.columns = std::move(ending.results.columns);
  outcome.rows = std::move(ending.results.rows);
  outcome.rows.resize(lesser<u64>(outcome.rows.size(), context.request.most_rows));

  if (outcome.is_reused) {
    context.log.info("the result is stored in {}, computed {} on {}; --fresh computes it again",
                     outcome.directory, run.value("updated", ""), run.value("devices", ""));
  }
  if (!outcome.has_passed) {
    context.log.say(Message::Level::error,
                    fmt::format("the check has failed; {} says where",
                                ending.results.file.empty() ? "its rows" : ending.results.file));
  }
  return outcome;
}

}  // namespace

Outcome outcome_of(const Context& context, const std::function<Ending()>& end) {
  Cluster& cluster = context.cluster;
  Outcome outcome;
  std::string encoded;
  cluster.on_root([&] {
    outcome = as_outcome(end(), context);
    if (cluster.size() > 1) nlohmann::json::to_cbor(nlohmann::json(outcome), encoded);
  });
  cluster.broadcast(encoded);
  if (!cluster.is_root()) outcome = nlohmann::json::from_cbor(encoded).get<Outcome>();
  return outcome;
}

}  // namespace furrow
