#include "run/identity.hpp"

#include <spdlog/fmt/fmt.h>

#include <boost/algorithm/string/join.hpp>

#include "furrow/hash.hpp"
#include "run/sources.hpp"

namespace furrow {

std::string fingerprint_of(const Json& job) {
  return fmt::format("{:012x}", Hash().add(job.dump()).value() >> 16);
}

std::string describe_difference(const Definition& stored, const Definition& asked) {
  const Json& there = stored.job;
  const Json& here = asked.job;
  std::vector<std::string> differences;
  const auto compare = [&](const std::string& what, const Json& a, const Json& b) {
    const auto show = [](const Json& value) { return value.is_null() ? "not given" : text_in(value); };
    if (a != b)
      differences.push_back(fmt::format("{} is {:.80} there and {:.80} here", what, show(a), show(b)));
  };
  compare("the job", there.at("name"), here.at("name"));
  if (!differences.empty()) return differences.front();
  if (there.contains("sources") != here.contains("sources")) {
    differences.emplace_back("the program's sources or its version have changed");
  } else {
    compare("the job's version", there.at("version"), here.at("version"));
    compare("the version of its form", there.value("form", Json(1)), here.value("form", Json(1)));
    if (there.value("sources", Json()) != here.value("sources", Json()))
      differences.push_back(describe_edits(stored.sources, asked.sources));
  }

  for (const auto& [section, label] :
       {std::pair("options", ""), std::pair("inputs", "the content hash of ")}) {
    Json either = there.at(section);
    either.update(here.at(section));
    for (const auto& item : either.items()) {
      // Options::array hashes what is no option.
      compare(fmt::format("{}{}{}", label, item.key().starts_with("options.") ? "" : "--", item.key()),
              there.at(section).value(item.key(), Json()), here.at(section).value(item.key(), Json()));
    }
  }
  // Only a program that has changed without a new version gets this far.
  if (differences.empty()) compare("the number of units", there.value("units", Json()), here.at("units"));
  if (differences.empty() && stored.basis != asked.basis)
    return fmt::format("its first sample has another value now. {}", likely_causes);
  return boost::join(differences, "; ");
}

std::string describe_size(const Json& size) {
  std::vector<std::string> words;
  for (const auto& option : size.items()) {
    words.push_back("--" + option.key());
    for (const Json& value : option.value()) words.push_back(text_in(value));
  }
  return boost::join(words, " ");
}

}  // namespace furrow
