#pragma once

#include "furrow/report.hpp"
#include "slime/question.hpp"

namespace furrow::jobs::slime {

/// The slime chunks around a match, with the chunks that were asked about outlined.
Grid chunk_map(const Question& question, std::string title, u64 seed, Position at);

}  // namespace furrow::jobs::slime
