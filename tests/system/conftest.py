import fcntl

import building
import harness
import pytest


def has_module_fixture(test):
    return any(
        definitions[-1].scope == "module" for definitions in test._fixtureinfo.name2fixturedefs.values()
    )


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker gets all the tests of a module's fixture, so that it is made once. Those groups take the
    longest, so they start first."""
    for test in items:
        if has_module_fixture(test) and not test.get_closest_marker("xdist_group"):
            test.add_marker(pytest.mark.xdist_group(test.module.__name__))
    items.sort(key=lambda test: not has_module_fixture(test))


@pytest.fixture
def gpu_turn(request, tmp_path_factory):
    """CUDA tells only the whole device's free memory, so a test that reads it waits for the others."""
    mark = request.node.get_closest_marker("gpu")
    if mark and not harness.has_gpu():
        pytest.skip("no GPU")
    with open(tmp_path_factory.getbasetemp().parent / "gpu.lock", "w") as lock:
        if mark:
            fcntl.flock(lock, fcntl.LOCK_EX if mark.kwargs.get("alone") else fcntl.LOCK_SH)
        yield


@pytest.fixture(autouse=True)
def scratch_directory(tmp_path, monkeypatch, request, gpu_turn):
    if request.node.get_closest_marker("cuda") and not harness.has_cuda():
        pytest.skip("built without CUDA")
    monkeypatch.chdir(tmp_path)
    yield
    while harness.started:
        harness.started.pop().end()


@pytest.fixture(params=["--cpu", pytest.param("--gpu-ids=0", marks=pytest.mark.gpu)], ids=["cpu", "gpu"])
def device(request):
    return request.param


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    return building.install(tmp_path_factory.mktemp("installed"))
