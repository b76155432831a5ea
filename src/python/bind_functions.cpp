#include "python/bind_functions.hpp"

#include <dlfcn.h>
#include <sys/mman.h>

#include <system_error>

#include "device/devices.hpp"
#include "furrow/python_math.hpp"
#include "python/function_job.hpp"
#include "python/gpu_module.hpp"

namespace furrow::binding {
namespace {

/// A library that stays loaded.
struct HostKernel {
  HostEntry entry;

  explicit HostKernel(nb::handle path) {
    void* library = dlopen(text_from(path).c_str(), RTLD_NOW | RTLD_LOCAL);
    entry = reinterpret_cast<HostEntry>(library == nullptr ? nullptr : dlsym(library, "furrow_entry"));
    // NOLINTNEXTLINE(concurrency-mt-unsafe): each thread has its own message.
    if (entry == nullptr) throw std::runtime_error(std::string("cannot load the kernel: ") + dlerror());
  }
};

/// Calls a method of a Python object, from any thread. Its copies need no GIL.
class Callback {
 public:
  explicit Callback(nb::handle method)
      : method_(new nb::object(nb::borrow(method)), [](const nb::object* held) {
          const nb::gil_scoped_acquire gil;
          delete held;
        }) {}

  template <class Read, class... Arguments>
  auto operator()(const Read& read, Arguments... arguments) const {
    const nb::gil_scoped_acquire gil;
    try {
      return read((*method_)(arguments...));
    } catch (const nb::python_error& error) {
      throw InputError(text_from(nb::str(error.value())));
    }
  }

 private:
  std::shared_ptr<const nb::object> method_;
};

/// Of an object that has them in one piece, as a C-contiguous array does.
template <class Container>
Container copy_of_buffer(nb::handle array) {
  Py_buffer view;
  if (PyObject_GetBuffer(array.ptr(), &view, PyBUF_SIMPLE) != 0) throw nb::python_error();
  const std::unique_ptr<Py_buffer, void (*)(Py_buffer*)> release(&view, PyBuffer_Release);
  Container values(static_cast<std::size_t>(view.len) / sizeof(typename Container::value_type), 0);
  if (!values.empty()) std::memcpy(values.data(), view.buf, values.size() * sizeof(values[0]));
  return values;
}

Member member_from(nb::handle described) {
  static const std::map<std::string, std::pair<Member::Kind, CollectorKind>> kinds = {
      {"bool", {Member::Kind::boolean, {}}},
      {"int", {Member::Kind::integer, {}}},
      {"float", {Member::Kind::real, {}}},
      {"array", {Member::Kind::array, {}}},
      {"histogram", {Member::Kind::collector, CollectorKind::histogram}},
      {"weighted_histogram", {Member::Kind::collector, CollectorKind::weighted_histogram}},
      {"quantiles", {Member::Kind::collector, CollectorKind::quantiles}},
      {"weighted_quantiles", {Member::Kind::collector, CollectorKind::weighted_quantiles}}};
  const auto [kind, collector] = kinds.at(text_from(described.attr("kind")));
  Member member{text_from(described.attr("name")), kind, collector};
  if (kind != Member::Kind::array) return member;
  const nb::object array = described.attr("value");
  for (const nb::handle length : array.attr("shape")) member.shape.push_back(nb::cast<u64>(length));
  member.bytes = copy_of_buffer<std::string>(array);
  return member;
}

CompiledFunction function_from(nb::handle functor, nb::handle kernels, nb::handle indices) {
  using Form = CompiledFunction::Form;
  const std::string form = text_from(functor.attr("form"));
  CompiledFunction function{
      .form = form == "monte_carlo" ? Form::monte_carlo : (form == "search" ? Form::search : Form::best),
      .code_hash = nb::cast<u64>(functor.attr("identity")),
      .spare_words = nb::cast<std::size_t>(functor.attr("spare_words")),
      .names = texts_from(functor.attr("names")),
      .faults = texts_from(functor.attr("faults")),
      .signed_indices = nb::cast<bool>(functor.attr("signed_indices")),
      .integer_scores = nb::cast<bool>(functor.attr("integer_scores"))};
  for (const nb::handle member : functor.attr("members")) function.members.push_back(member_from(member));
  if (!indices.is_none())
    function.indices = std::make_shared<const std::vector<u64>>(copy_of_buffer<std::vector<u64>>(indices));
  function.host_entry = [call = Callback(kernels.attr("on_host"))](bool for_workers) {
    return call([](nb::handle kernel) { return nb::cast<const HostKernel&>(kernel).entry; }, for_workers);
  };
  function.gpu_code = [call = Callback(kernels.attr("on_gpu"))](int architecture) {
    return call(text_from, architecture);
  };
  return function;
}

void bind_interpreter(nb::module_& core) {
  nb::class_<Random>(core, "Random")
      .def("__init__",
           [](Random* self, u64 seed, u64 sample) { new (self) Random(stream_key(seed, ""), sample); })
      .def("uniform", [](Random& random) { return random.uniform(); })
      .def("normal", [](Random& random) { return random.normal(); })
      .def("exponential", [](Random& random) { return random.exponential(); })
      .def("integers", [](Random& random, i64 low, i64 high) { return random.integers(low, high); })
      .def("poisson", [](Random& random, double mean) { return random.poisson(mean); });
  core.def("seed_of", [](nb::handle text) {
    const Options::Files no_files;
    return Options({{.name = "seed"}}, {{"seed", {text_from(text)}}}, no_files).seed("seed");
  });
  nb::module_ math = core.def_submodule("math");
#define FURROW_BIND_ONE(name) \
  math.def(                   \
      #name, +[](double x) { return python::name(x); });
#define FURROW_BIND_TWO(name) \
  math.def(                   \
      #name, +[](double x, double y) { return python::name(x, y); });
  FURROW_PYTHON_MATH_OF_ONE(FURROW_BIND_ONE)
  FURROW_PYTHON_MATH_OF_TWO(FURROW_BIND_TWO)
}

}  // namespace

void bind_functions(nb::module_& core) {
  bind_interpreter(core);
  nb::class_<HostKernel>(core, "HostKernel").def(nb::init<nb::handle>());
  core.def(
      "function_job",
      [](nb::handle name, nb::handle description, nb::handle functor, nb::handle kernels, nb::handle indices,
         const nb::dict& defaults) {
        return function_job({.name = text_from(name), .description = text_from(description)},
                            function_from(functor, kernels, indices), given_from(defaults));
      },
      nb::arg("name"), nb::arg("description"), nb::arg("functor"), nb::arg("kernels"),
      nb::arg("indices").none(), nb::arg("defaults"));
  core.def("form_options", [](nb::handle form) {
    const std::string name = text_from(form);
    if (name == "monte_carlo") return monte_carlo_job({}, {}).options;
    return name == "search" ? search_job({}, {}).options : best_job({}, {}).options;
  });
  core.def("instruction_set", [] { return static_cast<int>(detail::instruction_set()); });
  core.def("first_gpu_architecture", first_gpu_architecture, nb::call_guard<nb::gil_scoped_release>());
  core.def("cuda_version", [] { return str_of(cuda_version()); });
  core.def("memory_file", [] {
    const int descriptor = memfd_create("furrow-kernel", MFD_CLOEXEC);
    if (descriptor < 0) throw std::system_error(errno, std::generic_category(), "memfd_create");
    return descriptor;
  });
}

}  // namespace furrow::binding
