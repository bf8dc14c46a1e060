"""Lets a test drive an SDK client: one JSON line in for each request, one out for each reply.

The other end is support/client.py. This file runs on both versions of the SDK.
"""

import asyncio
import json
import os
import sys
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

import anyio
from mcp import StdioServerParameters
from mcp.types import ElicitResult, ErrorData
from pydantic import BaseModel

Json = dict[str, Any]


def endpoint() -> str | StdioServerParameters:
    given = json.loads(sys.argv[1])
    if isinstance(given, str):
        return given
    return StdioServerParameters(command=given[0], args=given[1:], env=dict(os.environ))


@dataclass
class Driver:
    progress: list[float] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)

    async def answer(self, context: object, params: Any) -> ElicitResult:
        self.questions.append(params.message)
        return ElicitResult(action="accept", content={"name": "Ada"})

    async def drive(
        self, client: Any, server: Json, after_cancel: Callable[[], Awaitable[None]] | None = None
    ) -> None:
        send(server)
        while line := await asyncio.to_thread(sys.stdin.readline):
            self.progress, self.questions = [], []
            outcome = await self._perform(client, **json.loads(line))
            if not outcome and after_cancel:
                await after_cancel()
            send({**outcome, "progress": self.progress, "questions": self.questions})

    async def _perform(self, client: Any, method: str, params: Json, cancel: bool) -> Json:
        scope = anyio.CancelScope()

        async def on_progress(progress: float, total: float | None, message: str | None) -> None:
            self.progress.append(progress)
            if cancel:
                scope.cancel()

        request: Callable[..., Awaitable[BaseModel]] = {
            "tools/list": client.list_tools,
            "tools/call": lambda **call: client.call_tool(**call, progress_callback=on_progress),
            "prompts/list": client.list_prompts,
            "prompts/get": client.get_prompt,
            "resources/list": client.list_resources,
            "resources/read": client.read_resource,
        }[method]
        with scope:
            try:
                return {"result": await request(**params)}
            except Exception as failure:
                # The two versions name the exception for a JSON-RPC error differently.
                if isinstance(error := getattr(failure, "error", None), ErrorData):
                    return {"error": error}
                raise
        return {}


def send(message: Json) -> None:
    def plain(model: BaseModel) -> Json:
        return model.model_dump(mode="json", by_alias=True, exclude_none=True)

    print(json.dumps(message, default=plain), flush=True)
