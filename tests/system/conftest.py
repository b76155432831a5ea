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


@pytest.fixture(autouse=True)
def scratch_directory(tmp_path, monkeypatch, request):
    if request.node.get_closest_marker("gpu") and not harness.has_gpu():
        pytest.skip("no GPU")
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
