// report.html: one page that needs no other file.
#pragma once

#include "base/json.hpp"
#include "base/log.hpp"
#include "furrow/report.hpp"

namespace furrow {

/// `config` is the content of job.json, and `exhibits` are the job's.
std::string report_page(const Json& summary, const Json& config, std::vector<Exhibit> exhibits,
                        const Log& log);

}  // namespace furrow
