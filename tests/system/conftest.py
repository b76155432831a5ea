import building
import harness
import pytest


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
