import anysize
import pytest


@pytest.fixture(params=anysize.available_isas())
def context(request):
    return anysize.Context(isa=request.param, threads=2)
