"""Version 1 of the Python SDK's client."""

import asyncio

from driver import Driver, endpoint
from mcp import ClientSession, stdio_client, types
from mcp.client.streamable_http import streamable_http_client


async def main() -> None:
    driver, server = Driver(), endpoint()
    transport = streamable_http_client(server) if isinstance(server, str) else stdio_client(server)
    async with (
        transport as streams,
        ClientSession(streams[0], streams[1], elicitation_callback=driver.answer) as session,
    ):
        # This version leaves it to the caller to tell the server, and has no public name for a request's id.
        async def tell_server() -> None:
            params = types.CancelledNotificationParams(requestId=session._request_id - 1)
            await session.send_notification(
                types.ClientNotification(types.CancelledNotification(params=params))
            )

        await driver.drive(session, dict(await session.initialize()), tell_server)


asyncio.run(main())
