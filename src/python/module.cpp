// furrow._core. python/furrow/_core.pyi describes it.
#include <nanobind/stl/optional.h>

#include "base/default_arithmetic.hpp"
#include "built_in.hpp"
#include "cli/program.hpp"
#include "cli/terminal.hpp"
#include "python/bind_functions.hpp"
#include "python/call.hpp"
#include "python/text.hpp"
#include "python/world.hpp"
#include "run/config.hpp"

namespace furrow::binding {
namespace {

void raise_own_errors(const std::exception_ptr& thrown, void* /*payload*/) {
  const auto raise = [](const char* type, const std::exception& error) {
    PyErr_SetObject(nb::module_::import_("furrow.errors").attr(type).ptr(), str_of(error.what()).ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    raise("InputError", error);
  } catch (const ClusterError& error) {
    raise("ClusterError", error);
  } catch (const nb::builtin_exception&) {
    throw;
  } catch (const std::runtime_error& error) {
    raise("RunError", error);
  }
}

Options::Files files_from(const nb::dict& inputs) {
  Options::Files files;
  for (const auto [option, file] : inputs)
    files[text_from(option)] = {text_from(file[0]), text_from(file[1])};
  return files;
}

/// A Call whose news goes to Python. What its listener raises stops the run, and is raised after it.
class ListeningCall {
 public:
  ListeningCall(std::vector<JobType> jobs, const nb::dict& options, const nb::dict& files, bool in_memory,
                std::optional<i64> communicator, Catching catching, nb::object listener)
      : call_{.jobs = std::move(jobs), .catching = catching}, listener_(std::move(listener)) {
    const Options::Given given = given_from(options);
    call_.request = {
        .options = {given.begin(), given.end()}, .files = files_from(files), .in_memory = in_memory};
    if (communicator) call_.request.communicator = Communicator{*communicator};
    call_.request.on_message = [this](const Message& message) {
      tell([&] { listener_.attr("message")(static_cast<int>(message.level), str_of(message.text)); });
    };
    call_.request.on_progress = [this](const Progress& progress) {
      tell([&] {
        listener_.attr("progress")(progress.share_done, progress.items_per_second, progress.seconds_left,
                                   str_of(progress.item_name), str_of(progress.style));
      });
    };
  }

  template <class... Parameters, class... Arguments>
  Answer make(Answer (Call::*method)(Parameters...), const Arguments&... arguments) {
    Answer answer;
    {
      const nb::gil_scoped_release released;
      answer = (call_.*method)(arguments...);
    }
    if (raised_) std::rethrow_exception(std::exchange(raised_, {}));
    return answer;
  }

 private:
  void tell(const std::function<void()>& news) {
    const nb::gil_scoped_acquire held;
    try {
      news();
    } catch (const nb::python_error&) {
      if (!raised_) raised_ = std::current_exception();
      call_.stop.request("an exception");
    }
  }

  Call call_;
  nb::object listener_;
  std::exception_ptr raised_;
};

int run_script(const nb::list& arguments, const std::vector<JobType>& jobs, const nb::dict& options,
               const nb::dict& files) {
  std::vector<std::string> words = texts_from(arguments);
  std::vector<char*> argv;
  argv.reserve(words.size());
  for (std::string& word : words) argv.push_back(word.data());
  const Presets presets{given_from(options), files_from(files)};
  const nb::gil_scoped_release released;
  const DefaultArithmetic arithmetic;
  make_mpi_global();
  return run_program(static_cast<int>(argv.size()), argv.data(), jobs, presets);
}

void bind_jobs(nb::module_& core) {
  nb::class_<Option>(core, "Option")
      .def_prop_ro("name", [](const Option& option) { return str_of(option.name); })
      .def_prop_ro("alias", [](const Option& option) { return str_of(option.alias); })
      .def_prop_ro("placeholder", [](const Option& option) { return str_of(option.placeholder); })
      .def_prop_ro("is_flag", [](const Option& option) { return option.kind == Option::Kind::flag; })
      .def_prop_ro("is_file", [](const Option& option) { return option.kind == Option::Kind::file; });
  nb::class_<JobType>(core, "JobType")
      .def_prop_ro("name", [](const JobType& job) { return str_of(job.name); })
      .def_prop_ro("options", [](const JobType& job) { return std::vector(job.options); });
  core.def("built_in_jobs", jobs::built_in);
  core.def("run_options", [] { return all_options({}); });
}

void bind_calls(nb::module_& core) {
  nb::class_<StoredRun>(core, "StoredRun")
      .def_prop_ro("summary", [](const StoredRun& run) { return str_of(run.summary); })
      .def_prop_ro("files", [](const StoredRun& run) {
        nb::dict files;
        for (const auto& [name, bytes] : run.files) files[str_of(name)] = bytes_of(bytes);
        return files;
      });
  nb::class_<Answer>(core, "Answer")
      .def_ro("run", &Answer::run)
      .def_ro("has_passed", &Answer::has_passed)
      .def_ro("is_at_time_limit", &Answer::is_at_time_limit)
      .def_ro("signal", &Answer::signal)
      .def_prop_ro("paths", [](const Answer& answer) { return strs_of(answer.paths); });
  nb::enum_<Catching>(core, "Catching")
      .value("nothing", Catching::nothing)
      .value("in_script", Catching::in_script)
      .value("interactively", Catching::interactively);

  using Self = ListeningCall;
  nb::class_<Self>(core, "Call")
      .def(nb::init<std::vector<JobType>, nb::dict, nb::dict, bool, std::optional<i64>, Catching,
                    nb::object>(),
           nb::arg("jobs"), nb::arg("options"), nb::arg("files"), nb::arg("in_memory"),
           nb::arg("communicator").none(), nb::arg("catching"), nb::arg("listener"))
      .def("run", [](Self& call) { return call.make(&Call::run); })
      .def("resume", [](Self& call, nb::handle path) { return call.make(&Call::resume, text_from(path)); })
      .def("split", [](Self& call, nb::handle path,
                       u64 count) { return call.make(&Call::split, text_from(path), count); })
      .def("merge", [](Self& call, nb::handle paths) { return call.make(&Call::merge, texts_from(paths)); })
      .def("report", [](Self& call, nb::handle path) { return call.make(&Call::report, text_from(path)); });

  core.def("read_run", [](nb::handle path) {
    const std::string directory = text_from(path);
    const nb::gil_scoped_release released;
    return read_stored_run(directory);
  });
  core.def("run_program", run_script);
}

}  // namespace
}  // namespace furrow::binding

NB_MODULE(_core, core) {
  using namespace furrow::binding;
  nb::set_leak_warnings(false);  // A script's own globals may hold runs until the process ends.
  nb::register_exception_translator(raise_own_errors);
  core.attr("version") = FURROW_VERSION;
  bind_jobs(core);
  bind_calls(core);
  bind_functions(core);
  core.def("rank", rank_in_world);
  core.def("leave_world", leave_world, nb::call_guard<nb::gil_scoped_release>());
  core.def("stderr_reaches_terminal", furrow::stderr_reaches_terminal);
}
