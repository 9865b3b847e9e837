from tests.history.conftest import hutch, project  # noqa: F401
