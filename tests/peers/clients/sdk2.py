"""Version 2 of the Python SDK's client."""

import asyncio

from driver import Driver, endpoint
from mcp import Client


async def main() -> None:
    driver = Driver()
    async with Client(endpoint(), elicitation_callback=driver.answer) as client:
        server = {
            "protocolVersion": client.protocol_version,
            "serverInfo": client.server_info,
            "capabilities": client.server_capabilities,
            "instructions": client.instructions,
        }
        await driver.drive(client, server)


asyncio.run(main())
