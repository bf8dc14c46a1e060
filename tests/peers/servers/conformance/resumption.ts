// A server that hangs up in the middle of a call, and keeps the rest for a client that comes back.

import type { EventStore, JSONRPCMessage, McpServer } from "@modelcontextprotocol/server";
import { says } from "./content.ts";

export function eventStore(): EventStore {
  const events: { stream: string; message: JSONRPCMessage }[] = [];
  return {
    storeEvent: async (stream, message) => String(events.push({ stream, message }) - 1),
    async replayEventsAfter(last, { send }) {
      const stream = events[Number(last)]?.stream ?? "";
      for (const [index, event] of events.entries()) {
        if (index > Number(last) && event.stream === stream) await send(String(index), event.message);
      }
      return stream;
    },
  };
}

export function addHangingUp(server: McpServer): void {
  server.registerTool(
    "test_reconnection",
    { description: "Hangs up where it can, then answers." },
    (context) => {
      context.http?.closeSSE?.();
      return says(context.http?.closeSSE ? "Answered after hanging up." : "Answered.");
    },
  );
}
