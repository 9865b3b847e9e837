from tests.server.conftest import root

__all__ = ["root"]
