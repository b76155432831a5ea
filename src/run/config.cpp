#include "run/config.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/join.hpp>
#include <set>

#include "report/results_csv.hpp"
#include "run/run_options.hpp"
#include "store/run_files.hpp"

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

/// "--n_options" and "N-Options" are both n-options.
std::string plain_key(std::string key) {
  std::replace(key.begin(), key.end(), '_', '-');
  return boost::to_lower_copy(key.erase(0, key.find_first_not_of('-')));
}

/// Null if there is none.
const Option* option_named(const std::string& name, const std::vector<Option>& options) {
  const std::string key = plain_key(name);
  auto found = std::ranges::find(options, name, &Option::name);
  if (found == options.end()) {
    found = std::ranges::find_if(options, [&](const Option& known) {
      return plain_key(known.name) == key || (!key.empty() && known.alias == key);
    });
  }
  return found == options.end() ? nullptr : &*found;
}

std::string describe_sizes(const std::vector<Option>& options) {
  std::vector<std::string> flags;
  for (const Option& option : options) {
    if (option.role == Option::Role::size) flags.push_back(flag_for(option));
  }
  return flags.empty() ? "" : ", which grows by " + boost::join(flags, " or ");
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

std::vector<Option> all_options(const JobType& job) {
  std::vector<Option> options = job.options;
  options.insert(options.end(), run_option_declarations().begin(), run_option_declarations().end());
  return options;
}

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

Options::Given options_in(const Json& config, const std::string& job, const std::vector<Option>& options,
                          const std::string& source, const Path& base) {
  if (!config.is_object()) throw InputError(fmt::format("{} is not a JSON object of options", source));
  if (config.contains("job") && config["job"] != job) {
    throw InputError(fmt::format("{} is for the job {}, not {}", source, text_in(config["job"]), job));
  }
  Options::Given given;
  std::set<std::string> named;
  for (const auto& item : config.items()) {
    const std::string key = plain_key(item.key());
    if (item.key() == "job") continue;
    const std::string where = fmt::format("{}: \"{}\"", source, item.key());
    const Option* option = option_named(item.key(), options);
    if (option == nullptr) throw InputError(fmt::format("{} is not an option of {}", where, job));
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

Options::Given stored_options(const Json& config, const JobType& job, const Path& directory, bool is_part) {
  Options::Given given = options_in(config, job.name, job.options, directory, directory);
  for (const auto& [name, values] : given) {
    const Option& option = *option_named(name, job.options);
    if (option.kind != Option::Kind::file || !(option.copied || is_part)) continue;
    const Path path = values.front();
    // What is missing is reported when it is read. A link to the user's own file must not be followed.
    const bool is_foreign = std::filesystem::is_symlink(path.parent_path()) ||
                            (std::filesystem::exists(std::filesystem::symlink_status(path)) &&
                             !std::filesystem::is_regular_file(std::filesystem::symlink_status(path)));
    if (path != directory / stored_input_path(name, path) || (is_part && is_foreign)) {
      throw InputError(
          fmt::format("{}: its {} is not a file in {}", directory.string(), flag_for(option), inputs_name));
    }
  }
  return given;
}

Options::Given options_in(const Fields& typed, const JobType* job) {
  const std::vector<Option> options = job != nullptr ? all_options(*job) : run_option_declarations();
  Options::Given given;
  for (const auto& [name, value] : typed) {
    const Option* option = option_named(name, options);
    if (option == nullptr && job != nullptr)
      throw InputError(
          fmt::format("--{} is not an option of {}{}", name, job->name, describe_sizes(options)));
    if (option == nullptr || std::holds_alternative<std::monostate>(value)) continue;
    const auto* list = std::get_if<std::vector<std::string>>(&value);
    std::vector<std::string> values = list != nullptr ? *list : std::vector{text_of(value)};
    if (values.size() > 1 && option->kind != Option::Kind::list)
      throw InputError(fmt::format("{} takes a single value", flag_for(*option)));
    if (!values.empty()) given[option->name] = std::move(values);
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

Options::Files read_inputs(const Options::Given& given, const JobType& job, Options::Files files) {
  for (const Option& option : job.options) {
    const auto path = given.find(option.name);
    if (option.kind != Option::Kind::file || path == given.end() || files.contains(option.name)) continue;
    files[option.name] = {path->second.back(), read_limited(path->second.back(), largest_input)};
  }
  return files;
}

const JobType& job_of(const Json& config, const std::vector<JobType>& jobs, const Path& directory) {
  const std::string name = config.is_object() ? text_in(config.value("job", Json())) : "";
  const auto job =
      std::find_if(jobs.begin(), jobs.end(), [&](const JobType& known) { return known.name == name; });
  if (job == jobs.end())
    throw InputError(
        fmt::format("{} holds the job {}, which this program does not have", directory.string(), name));
  return *job;
}

}  // namespace furrow
