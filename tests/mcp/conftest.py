import asyncio
import json

import pytest
from mcp import Client

from hutch_ls import Workspace
from hutch_ls.mcp.server import server_for
from tests.support import write


class Agent:
    """Works in the project, and calls the tools as an MCP client."""

    def __init__(self, root, workspace):
        self.root, self.workspace = root, workspace

    def turn(self, files, prompt="work", session="s"):
        with self.workspace.turn(prompt, session=session):
            write(self.root, files)

    def begin(self, session="s"):
        self.workspace.begin_turn(session, prompt="work", reports_actions=True)

    def act(self, files, session="s", **call):
        self.workspace.begin_action(session, tool="shell", may_be_denied=True, **call)
        write(self.root, files)
        self.workspace.end_action(session)

    def read(self, path):
        return (self.root / path).read_text()

    def call(self, tool, arguments):
        async def ask():
            async with Client(server_for(str(self.root))) as client:
                return await client.call_tool(tool, arguments)

        result = asyncio.run(ask())
        assert json.loads(result.content[0].text) == result.structured_content
        assert len(result.content[0].text.encode()) < 30_000
        return result

    def __call__(self, tool, **arguments):
        result = self.call(tool, arguments)
        assert not result.is_error, result.structured_content
        return result.structured_content

    def refusal(self, tool, **arguments):
        result = self.call(tool, arguments)
        assert result.is_error, result.structured_content
        return result.structured_content["error"]

    def pages(self, tool, **arguments):
        first = self(tool, **arguments)
        return [first, *(self(tool, **arguments, page=page) for page in range(2, first["pages"] + 1))]


@pytest.fixture
def agent(root):
    with Workspace(root) as workspace:
        yield Agent(root, workspace)
