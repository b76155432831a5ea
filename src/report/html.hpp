// report.html: one page that needs no other file.
#pragma once

#include "furrow/report.hpp"
#include "store/json.hpp"

namespace furrow {

/// `config` is the content of job.json, and `exhibits` are the job's.
std::string report_page(const Json& summary, const Json& config, std::vector<Exhibit> exhibits);

}  // namespace furrow
