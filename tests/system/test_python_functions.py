"""Users' functions as jobs: their parameters, identity, errors and command line. A compile takes a second, so
the tests share a few functions."""

import math
import pickle
import shutil
from pathlib import Path

import pytest
from harness import answer, read_csv, summary
from python_package import furrow, run_python, script

numpy = pytest.importorskip("numpy")

ONE_CORE = {"cpu": True, "cpu_threads": 1}


@pytest.fixture
def where(device):
    return ONE_CORE if device == "--cpu" else {"gpu_ids": 0}


@furrow.monte_carlo
def scaled(random, scale, shift, mirror, table, bins, values, limit=math.inf):
    """Uniform numbers, scaled and moved"""
    x = min(scale * random.uniform() + table[shift], limit)
    x = -x if mirror else x
    bins.add(x)
    values.add(x)
    return {"x": x, "=<b>": shift}


SCALED = {
    "scale": 2.0,
    "shift": 1,
    "mirror": False,
    "table": numpy.array([0.0, 1.0]),
    "bins": furrow.Histogram(0, 4, 4),
    "values": furrow.Quantiles(),
}


@furrow.search
def multiple(index, of):
    return index % of == 0


PEAK = furrow.best_cpp("""
i64 gap(i64 a, i64 b) { return a > b ? a - b : b - a; }  // A helper, with a } in its comment.
i64 peak(i64 index, const Matrix<int>& places, unsigned row) { return -gap(index, places(row, 1)); }
""")

ANGLE = furrow.monte_carlo_cpp(
    """
    Array<double, 2> angle(Random& random, double width, const WeightedHistogram& bins) {
      const double x = width * random.uniform();
      bins.add(x, 3);
      return {sin(x), exp(x)};
    }""",
    names=["sine", "power"],
)


def test_a_sweep_has_typed_axes_and_each_point_is_a_run_of_its_own(where):
    axes = {"shift": furrow.sweep(range(2)), "scale": furrow.sweep(numpy.array([1.0, 2.0]))}
    rest = {name: value for name, value in SCALED.items() if name not in axes}
    grid = scaled.run(**axes, **rest, samples=1e5, **where)
    alone = scaled.run(**SCALED, samples=1e5, **ONE_CORE)
    for results in (grid.results, furrow.open(grid.directory).results):
        assert list(results.columns) == ["shift", "scale", "name", "mean", "std_error", "samples"]
        assert [str(results[name].dtype) for name in ("shift", "scale", "mean")] == [
            "int64",
            "float64",
            "float64",
        ]
        assert results.iloc[-2:, 2:].reset_index(drop=True).equals(alone.results)
    assert list(alone.results["name"]) == ["x", "=<b>"] and "=&lt;b&gt;" in alone._repr_html_()
    # x is uniform from 1 to 3.
    assert alone.results["mean"][0] == pytest.approx(2, abs=0.01)
    assert list(alone.histogram("bins").columns) == ["low", "high", "mean", "std_error"]
    assert list(alone.histogram("bins")["mean"]) == pytest.approx([0, 0.5, 0.5, 0], abs=0.01)
    assert alone.quantile("values", 0.25) == pytest.approx(1.5, abs=0.02)
    medians = grid.quantile("values", 0.5)
    assert medians.to_dict() == pytest.approx({(0, 1): 0.5, (0, 2): 1, (1, 1): 1.5, (1, 2): 2}, abs=0.02)
    assert medians[1, 2.0] == alone.quantile("values", 0.5) and len(grid.histogram("bins")) == 16
    with pytest.raises(furrow.InputError, match="no Quantiles named 'bins'"):
        alone.quantile("bins", 0.5)


def test_points_that_repeat_or_are_not_finite_keep_their_quantiles():
    given = SCALED | {"samples": 101, "in_memory": True, **ONE_CORE}
    median = scaled.run(**given).quantile("values", 0.5)
    swept = scaled.run(**given | {"limit": furrow.sweep([9.0, math.nan, 9.0, math.inf])})
    assert list(swept.quantile("values", 0.5)) == [median] * 3


def test_a_function_pickles_for_a_pool_of_processes():
    assert pickle.loads(pickle.dumps(multiple)) is multiple


def test_a_sample_in_the_interpreter_is_the_runs():
    mirrored = SCALED | {"mirror": furrow.sweep([False, True])}
    first = scaled.run(**mirrored, samples=2, seed=-5, in_memory=True, **ONE_CORE)
    mean = sum(scaled.sample(index, **SCALED, seed=-5)["x"] for index in range(2)) / 2
    assert list(first.results["mirror"]) == [False, False, True, True]
    assert list(first.results["mean"][::2]) == pytest.approx([mean, -mean], rel=1e-15)
    assert list(first.quantile("values", 1).index) == [False, True]


def test_a_run_keeps_its_parameters_for_resuming_splitting_and_merging(where):
    swept = SCALED | {"scale": furrow.sweep([1.0, 2.0])}
    whole = scaled.run(**swept, samples=2e6, **where)
    begun = scaled.run(**swept, samples=2e6, time_limit=0.001, out="begun", **ONE_CORE)
    assert begun.status == "stopped"
    table = SCALED["table"]
    for part in scaled.split("begun", 2, out="parts", table=table):
        scaled.resume(part, table=table, **where)
    assert scaled.merge("begun", "parts", out="merged", table=table).files == whole.files
    assert scaled.run(**swept, samples=1000, **where).resume(samples=2e6, **where).files == whole.files
    assert "<html" in scaled.report("merged", table=table).read_text()
    assert "def scaled(random" in Path("merged/furrow-inputs/python-source.txt").read_text()
    with pytest.raises(furrow.InputError, match="different job.*table"):
        scaled.resume("begun", table=table + 1, **ONE_CORE)
    with pytest.raises(furrow.InputError, match="call its method: scaled.resume"):
        furrow.resume("begun")
    with pytest.raises(TypeError, match="keeps its own shift"):
        scaled.resume("begun", table=table, shift=0)


def test_a_search_takes_a_range_or_a_list_of_64_bit_indices(where):
    assert list(multiple.run(of=7, start=-10, count=25, **where).results["index"]) == [-7, 0, 7, 14]
    indices = [2**62 + 3, 2**62 + 4, 14, 14, -(2**63) + 1]
    for given in (indices, numpy.array(indices)):
        found = multiple.run(of=7, indices=given, **where).results["index"]
        assert found.tolist() == sorted({index for index in indices if index % 7 == 0})
    with pytest.raises(furrow.InputError, match="64-bit integers, not float64"):
        multiple.run(of=7, indices=numpy.array([1.0]))


def test_the_cpp_forms_take_helpers_arrays_and_collectors(where):
    best = PEAK.run(places=[[0, 5], [0, 40]], row=1, count=100, keep=3, **where).results
    assert best.to_numpy().tolist() == [[40, 0], [39, -1], [41, -1]]
    given = {"width": 2, "bins": furrow.Histogram(0, 2, 2), "samples": 1e5}
    angles = ANGLE.run(**given, **where)
    assert list(angles.results["mean"]) == pytest.approx([(1 - math.cos(2)) / 2, math.expm1(2) / 2], rel=0.01)
    assert list(angles.histogram("bins")["mean"]) == pytest.approx([1.5, 1.5], rel=0.02)
    assert angles.files == ANGLE.run(**given, in_memory=True, **ONE_CORE).files


def test_a_cpu_worker_gets_the_optimised_kernel_where_a_gpu_was_expected(monkeypatch):
    from furrow import kernels

    monkeypatch.setattr(furrow._core, "first_gpu_architecture", lambda: 90)
    monkeypatch.setattr(kernels.Kernels, "on_gpu", lambda self, architecture: b"")
    monkeypatch.setattr(kernels, "loaded", {})
    program = multiple._program({"of": 7})
    program.prepare(for_gpus=True)
    assert [level for _, level in kernels.loaded] == ["-O1"]
    assert list(program.run({"count": 20, **ONE_CORE}).results["index"]) == [0, 7, 14]
    assert [level for _, level in kernels.loaded] == ["-O1", "-O3"]


@pytest.mark.gpu
def test_several_workers_each_load_the_kernel():
    given = SCALED | {"samples": 1e7, "in_memory": True}
    assert scaled.run(**given, gpu_ids=[0, 0], cpu_threads=1).files == scaled.run(**given, **ONE_CORE).files


def test_a_fault_is_pythons_exception_with_the_users_line(where):
    line = scaled.__wrapped__.__code__.co_firstlineno + 3
    with pytest.raises(IndexError, match=f"^{__file__} line {line}: "):
        scaled.run(**SCALED | {"shift": 2}, samples=100, **where)
    with pytest.raises(ZeroDivisionError, match=f"^{__file__} line .* at index 0"):
        multiple.run(of=0, count=10, **where)


def test_a_compile_error_has_the_users_line():
    source = """bool broken(u64 index) {
        return index == undeclared_name; }"""
    line = test_a_compile_error_has_the_users_line.__code__.co_firstlineno + 2
    with pytest.raises(furrow.CompileError, match=f"{__file__} line {line}: error: .*undeclared_name"):
        furrow.search_cpp(source).run(count=1, **ONE_CORE)


def clashing(random, samples):
    return samples


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda: multiple.run(off=7), TypeError, "did you mean 'of'"),
        (lambda: multiple(7), TypeError, "call multiple.run"),
        (lambda: multiple.run(), TypeError, "needs a value for of"),
        (lambda: multiple.run(of=furrow.sweep([1])), furrow.InputError, "only a Monte Carlo function"),
        (
            lambda: furrow.monte_carlo(clashing),
            furrow.InputError,
            r"line \d+: furrow has an option 'samples'",
        ),
        (lambda: furrow.sweep(range(10**12)), furrow.InputError, "at most 65536"),
        (lambda: furrow.Histogram(1, 1, 10), furrow.InputError, "low < high"),
        (lambda: PEAK.run(places=[[0.5, 1]], row=0), furrow.InputError, "its values would change"),
        (lambda: PEAK.run(places=[[0, 1]], row=-1), furrow.InputError, "-1 is out of its range"),
        (lambda: furrow.search_cpp("int x;"), furrow.CompileError, "no function here"),
        (lambda: furrow.search_cpp("#include <map>"), furrow.CompileError, "includes nothing"),
        (lambda: furrow.search_cpp("bool f(int i) {}"), furrow.CompileError, "a u64 or an i64"),
        (lambda: furrow.search_cpp("bool f(u64 i, double* a) {}"), furrow.CompileError, "View<T>"),
        (
            lambda: furrow.monte_carlo_cpp("int f(Random& r, Quantiles q) {}"),
            ValueError,
            "const Quantiles& q",
        ),
        (lambda: furrow.monte_carlo_cpp("Array<double, 2> f(Random& r) {}"), ValueError, "pass `names`"),
    ],
)
def test_a_mistake_is_named_before_anything_is_compiled(call, kind, message):
    with pytest.raises(kind, match=message):
        call()


MULTIPLES = """
    import furrow

    @furrow.search
    def multiple(index, of):
        return index % of == 0

    if __name__ == "__main__":
        multiple.main(of=7, count=100, cpu=True, out="run")
    """


def test_a_script_has_the_whole_command_line():
    path = script(MULTIPLES)
    assert "--of N" in (usage := run_python(path, "--help").out) and "[7]" in usage and "[100]" in usage
    assert "multiple: complete" in run_python(path).out
    assert [int(row["index"]) for row in read_csv("run/results.csv")] == list(range(0, 100, 7))
    run_python(path, "--of 1e6 --count 2e7 --cpu-threads 1 --time-limit 1ms --out other", expect=75)
    path.write_text("# A comment moves every line.\n" + path.read_text())
    run_python(path, "resume other", ranks=2)
    assert summary("other")["result"]["matches"] == "20" and summary("other")["run"]["ranks"] == 2
    assert answer("other") == answer(multiple.run(of=10**6, count=2e7, **ONE_CORE).directory)
    assert '--of: "x"' in run_python(path, "--of x", expect=2).error


def test_the_same_code_with_its_parameters_in_another_order_is_another_job():
    first = furrow.search_cpp("bool f(u64 index, u64 a, u64 b) { return index == a; }")
    spaced = furrow.search_cpp("bool f(u64 index, u64 a, u64 b) {\n  return index==a;  // The same.\n}")
    assert first.functor({"a": 1, "b": 2}).identity == spaced.functor({"a": 1, "b": 2}).identity

    def one(index, a, b):
        return index == a

    def other(index, b, a):
        return index == b

    functors = [furrow.search(function).functor({"a": 1, "b": 2}) for function in (one, other)]
    assert functors[0].text == functors[1].text and functors[0].identity != functors[1].identity


def test_the_cache_spares_the_compiler_and_mends_a_damaged_entry():
    path = script(MULTIPLES)
    compiler = script(f'#!/bin/sh\necho >>{Path.cwd()}/compiles\nexec {shutil.which("g++")} "$@"', "cxx")
    compiler.chmod(0o755)
    env = {"FURROW_CACHE": "cache", "CXX": compiler.absolute()}

    def compiles_after(*arguments, **how):
        ended = run_python(path, "--fresh", *arguments, env=env | how.pop("env", {}), **how)
        return len(Path("compiles").read_text()), ended.log

    assert compiles_after()[0] == 1 and Path("cache").stat().st_mode & 0o777 == 0o700
    assert compiles_after("--of 3")[0] == 1
    [entry] = Path("cache").iterdir()
    entry.write_bytes(entry.read_bytes()[:5000])
    mended = compiles_after(ranks=2)[0]
    assert mended > 1 and list(Path("cache").iterdir()) == [entry]
    # A node with no compiler takes what another has built, unless others could have put it there.
    assert compiles_after(env={"CXX": "none"})[0] == mended
    Path("cache").chmod(0o777)
    said = compiles_after(env={"CXX": "none"}, expect=2)[1]
    assert "others can write to it" in said and "needs a C++20 compiler" in said


@pytest.mark.parametrize("kind", ["monte_carlo", "search", "best", "weighted"])
def test_nvrtc_compiles_each_form(kind):
    from furrow import nvrtc
    from furrow.kernels import Kernels

    if nvrtc.find_nvrtc() is None:
        pytest.skip("no NVRTC")
    functor = {
        "monte_carlo": lambda: scaled.functor(SCALED),
        "search": lambda: multiple.functor({"of": 7}),
        "best": lambda: PEAK.functor({"places": [[0, 1]], "row": 0}),
        "weighted": lambda: ANGLE.functor({"width": 1, "bins": SCALED["bins"]}),
    }[kind]()
    cubin = Kernels(functor.form, functor.text, functor.reword).on_gpu(90)
    assert cubin.startswith(b"\x7fELF") and b"\0furrow_entry\0" in cubin
