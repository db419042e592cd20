"""The real `emem mcp` process, spoken to by the SDK's own client."""

import os
import sys
from pathlib import Path

import anyio
from mcp import Client, StdioServerParameters

ROOT = Path(__file__).resolve().parents[2]


def talk(db, conversation, *flags):
    async def run():
        arguments = ["-m", "emem_ros.cli", "mcp", "--db", str(db), *flags]
        server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ), cwd=ROOT)
        async with Client(server) as client:

            async def call(name, /, **arguments):
                result = await client.call_tool(name, arguments)
                return result.content[0].text if result.is_error else result.structured_content

            await conversation(client, call)

    anyio.run(run)
