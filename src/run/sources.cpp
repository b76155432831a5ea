#include "run/sources.hpp"

#include <spdlog/fmt/fmt.h>

#include <boost/algorithm/string/join.hpp>
#include <set>
#include <sstream>

#include "furrow/hash.hpp"

namespace furrow {

// furrow_add_job defines these. In any other program their addresses are null.
extern const u64 source_hash __attribute__((weak));
extern const char source_list[] __attribute__((weak));  // NOLINT(modernize-avoid-c-arrays)

namespace {

std::multiset<std::string> hashes_in(const Json& sources) {
  std::multiset<std::string> hashes;
  for (const Json& hash : sources) hashes.insert(text_in(hash));
  return hashes;
}

}  // namespace

Json program_sources() {
  Json sources;
  std::istringstream lines(&source_list == nullptr ? "" : source_list);
  for (std::string hash, name; lines >> hash >> std::ws && getline(lines, name);) sources[name] = hash;
  return sources;
}

std::string hash_of_sources(const Json& sources) {
  Hash all;
  for (const std::string& hash : hashes_in(sources)) all.add(hash);
  return fmt::format("{:016x}", all.value());
}

std::string describe_edits(const Json& before, const Json& now) {
  std::set<std::string> names;
  for (const auto& [one, other] : {std::pair(&before, &now), std::pair(&now, &before)}) {
    const std::multiset<std::string> others = hashes_in(*other);
    for (const auto& file : one->items()) {
      if (!others.contains(text_in(file.value()))) names.insert(file.key());
    }
  }
  return fmt::format("the program has been edited, in {}", boost::join(names, " and "));
}

u64 format_1_version(u64 version) {
  return &source_hash == nullptr ? version : Hash().add(version).add(source_hash).value() >> 16;
}

}  // namespace furrow
