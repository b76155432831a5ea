// A job that estimates the means of a function of random numbers. docs/forms.md shows its use.
#pragma once

#include "furrow/form.hpp"
#include "furrow/kernels/sampler.hpp"

namespace furrow {
namespace detail {

template <class Function, auto... Pointers>
std::vector<CollectorMember> collectors_among(Members<Pointers...> /*members*/) {
  std::vector<CollectorMember> collectors;
  alignas(Function) Array<std::byte, sizeof(Function)> bytes{};
  [[maybe_unused]] const auto add = [&]<class Member, class Owner>(Member Owner::*pointer) {
    if constexpr (IsCollector<Member>) {
      auto* member = reinterpret_cast<std::byte*>(&(reinterpret_cast<Function*>(bytes.items)->*pointer));
      collectors.push_back({"", Member::kind, static_cast<std::size_t>(member - bytes.items)});
    }
  };
  (add(Pointers), ...);
  return collectors;
}

/// Throws std::logic_error unless there is a name for each.
MonteCarloForm with_names(MonteCarloForm form, std::size_t values,
                          const std::vector<std::string>& collectors);

}  // namespace detail

/// Completes `type` as a job with the options --samples, --seed, --target-error and --sweep, a result for
/// each of `names`, and the collectors that the function's Members list, in their order.
///
/// make(Options&) returns the function: a trivially copyable object whose const FURROW_INLINE operator()
/// takes a Random& and returns a double, or an Array of one for each name. Or it is stepwise, with `start`
/// and `step`. `make` is called for each point of a sweep: once to check the options, and then for each
/// device.
template <class Make>
JobType monte_carlo(JobType type, std::vector<std::string> names, std::vector<std::string> collectors,
                    Make make) {
  using Function = detail::FunctionOf<Make>;
  const MonteCarloForm form{detail::form_function<Sampler<Function>>(make), std::move(names),
                            detail::collectors_among<Function>(typename detail::MembersOf<Function>::Type{})};
  return monte_carlo_job(std::move(type), [form, collectors = std::move(collectors)](Options& /*options*/) {
    return detail::with_names(form, detail::value_count<Function>, collectors);
  });
}

template <class Make>
JobType monte_carlo(JobType type, std::vector<std::string> names, Make make) {
  return monte_carlo(std::move(type), std::move(names), {}, std::move(make));
}

}  // namespace furrow
