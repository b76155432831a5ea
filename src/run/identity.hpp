// Tells one job from another.
#pragma once

#include "store/checkpoint.hpp"

namespace furrow {

inline constexpr std::string_view likely_causes =
    "Likely causes: two random draws in one statement, whose order is the compiler's choice; the standard "
    "library's exp, log or sin in place of furrow's; a file or a library that the job reads for itself, and "
    "that has changed";

/// Equal for two identities whose jobs give the same result.
std::string fingerprint_of(const Json& job);

/// What differs between two jobs, such as "--seed is 1 there and 2 here". Empty if nothing.
std::string describe_difference(const Definition& there, const Definition& here);

/// As options: "--paths 1000 --target-error 0.01".
std::string describe_size(const Json& size);

}  // namespace furrow
