// --resume-file: the arguments with which a batch script resumes a run.
#pragma once

#include "store/file.hpp"

namespace furrow {

/// Throws InputError if the file cannot be written, or is there and holds anything else.
void check_resume_file(const Path& file);

void write_resume_file(const Path& file, const Path& directory, const std::vector<std::string>& options);

}  // namespace furrow
