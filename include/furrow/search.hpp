// Jobs that try a function on 64-bit indices. docs/forms.md shows their use.
#pragma once

#include "furrow/form.hpp"
#include "furrow/kernels/searcher.hpp"

namespace furrow {
namespace detail {

template <class Function>
bool has_signed_indices() {
  if constexpr (requires { Function::signed_indices; }) {
    return Function::signed_indices;
  } else {
    return false;
  }
}

}  // namespace detail

/// Completes `type` as a job that lists the indices for which a predicate holds, with the options --start,
/// --count, --indices and --max-results.
///
/// make(Options&) returns the predicate: a trivially copyable object whose const FURROW_INLINE operator()
/// takes a u64 and returns a bool. `make` is called once to check the options, and then for each device.
template <class Make>
JobType search(JobType type, Make make) {
  using Function = detail::FunctionOf<Make>;
  const IndexForm form{detail::form_function<Searcher<Function>>(make),
                       detail::has_signed_indices<Function>()};
  return search_job(std::move(type), [form](Options& /*options*/) { return IndexForm(form); });
}

/// The same for the --keep indices that score highest. The function returns a double or an i64.
template <class Make>
JobType best(JobType type, Make make) {
  using Function = detail::FunctionOf<Make>;
  const IndexForm form{.function = detail::form_function<Ranker<Function>>(make),
                       .signed_indices = detail::has_signed_indices<Function>(),
                       .integer_scores = detail::Ranking<detail::ScoreOf<Function>>::is_whole};
  return best_job(std::move(type), [form](Options& /*options*/) { return IndexForm(form); });
}

}  // namespace furrow
