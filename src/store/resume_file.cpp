#include "store/resume_file.hpp"

#include <spdlog/fmt/fmt.h>

namespace furrow {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

constexpr std::string_view first_argument = "resume\0"sv;

}  // namespace

void check_resume_file(const Path& file) {
  if (const fs::file_status status = fs::symlink_status(file); fs::exists(status)) {
    // mktemp leaves an empty one.
    if (!fs::is_regular_file(status) ||
        (!fs::is_empty(file) && read_file(file, first_argument.size()) != first_argument))
      throw InputError(fmt::format(
          "--resume-file: {} is there, and is not furrow's; move it, or name another", file.string()));
  }
  const Replacement trial(file);
}

void write_resume_file(const Path& file, const Path& directory, const std::vector<std::string>& options) {
  Replacement arguments(file);
  arguments.write(first_argument);
  arguments.write(fs::absolute(directory).string() + '\0');
  for (const std::string& option : options) arguments.write(option + '\0');
  arguments.sync();
  arguments.put_in_place();
}

}  // namespace furrow
