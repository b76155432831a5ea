#include "cli/config.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <set>

#include "cli/run_options.hpp"

namespace furrow {
namespace {

constexpr u64 largest_config = u64{1} << 20;
constexpr u64 largest_input = u64{1} << 30;

std::string read_limited(const Path& path, u64 limit) {
  std::error_code not_regular;
  const bool too_large = std::filesystem::file_size(path, not_regular) > limit && !not_regular;
  std::string bytes = too_large ? "" : as_user_input([&] { return read_file(path, limit + 1); });
  if (too_large || bytes.size() > limit)
    throw InputError(fmt::format("{} is larger than {} MiB, the limit", path.string(), limit >> 20));
  return bytes;
}

std::vector<Option> all_options(const JobType& job) {
  std::vector<Option> options = job.options;
  options.insert(options.end(), run_option_declarations().begin(), run_option_declarations().end());
  return options;
}

/// "--n_options" and "N-Options" are both n-options.
std::string plain_key(std::string key) {
  std::replace(key.begin(), key.end(), '_', '-');
  return boost::to_lower_copy(key.erase(0, key.find_first_not_of('-')));
}

std::vector<std::string> values_in(const Json& value, const Option& option, const std::string& where) {
  std::vector<std::string> values;
  for (const Json& item :
       value.is_array() && option.kind == Option::Kind::list ? value : Json::array({value})) {
    if (item.is_structured() || item.is_null())
      throw InputError(fmt::format("{} takes a single value", where));
    values.push_back(text_in(item));
  }
  return values;
}

}  // namespace

Json read_config(const Path& path) {
  try {
    std::set<std::string> keys;
    const auto check = [&](int depth, Json::parse_event_t event, Json& parsed) {
      if (depth > 2)
        throw InputError(
            fmt::format("{} nests too deeply; it should be one object of options", path.string()));
      if (depth == 1 && event == Json::parse_event_t::key && !keys.insert(parsed).second)
        throw InputError(fmt::format("{}: {} is given twice", path.string(), parsed.dump()));
      return true;
    };
    return Json::parse(read_limited(path, largest_config), check, true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    throw InputError(fmt::format("{}: {}", path.string(), what.substr(what.find("] ") + 2)));
  }
}

Options::Given options_in(const Json& config, const JobType& job, const std::string& source,
                          const Path& base) {
  if (!config.is_object()) throw InputError(fmt::format("{} is not a JSON object of options", source));
  if (config.contains("job") && config["job"] != job.name) {
    throw InputError(fmt::format("{} is for the job {}, not {}", source, text_in(config["job"]), job.name));
  }
  const std::vector<Option> options = all_options(job);
  Options::Given given;
  std::set<std::string> named;
  for (const auto& item : config.items()) {
    const std::string key = plain_key(item.key());
    if (item.key() == "job") continue;
    const std::string where = fmt::format("{}: \"{}\"", source, item.key());
    const auto option = std::find_if(options.begin(), options.end(), [&](const Option& known) {
      return plain_key(known.name) == key || (!key.empty() && known.alias == key);
    });
    if (option == options.end()) throw InputError(fmt::format("{} is not an option of {}", where, job.name));
    if (key == "fresh" || key == "config")
      throw InputError(fmt::format("{} is for the command line only", where));
    if (!named.insert(option->name).second) throw InputError(fmt::format("{} is given twice", where));

    std::vector<std::string> values = values_in(item.value(), *option, where);
    if (values.empty() || (option->kind == Option::Kind::flag && values[0] == "false")) continue;
    if (option->kind == Option::Kind::file) values[0] = base / values[0];
    given[option->name] = std::move(values);
  }
  return given;
}

Options::Given overlay(Options::Given winner, const Options::Given& other, const JobType& job) {
  Options::Given rest = other;
  for (const Option& option : all_options(job)) {
    for (const std::string& excluded : option.excludes) {
      if (winner.contains(option.name)) rest.erase(excluded);
      if (winner.contains(excluded)) rest.erase(option.name);
    }
  }
  winner.merge(rest);
  return winner;
}

Options::Files read_inputs(const Options::Given& given, const JobType& job) {
  Options::Files files;
  for (const Option& option : job.options) {
    const auto path = given.find(option.name);
    if (option.kind != Option::Kind::file || path == given.end()) continue;
    files[option.name] = {path->second.back(), read_limited(path->second.back(), largest_input)};
  }
  return files;
}

const JobType& job_of(const Json& config, const std::vector<JobType>& jobs, const Path& directory) {
  const std::string name = config.at("job");
  const auto job =
      std::find_if(jobs.begin(), jobs.end(), [&](const JobType& known) { return known.name == name; });
  if (job == jobs.end())
    throw InputError(
        fmt::format("{} holds the job {}, which this program does not have", directory.string(), name));
  return *job;
}

}  // namespace furrow
