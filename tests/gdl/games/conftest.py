import pytest


@pytest.fixture(params=["compiled", "prolog"])
def engine(request):
    return request.param
