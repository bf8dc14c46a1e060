// Version 1 of the TypeScript SDK's client. It alone here runs a call that has `task` as a task.

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { takeResult } from "@modelcontextprotocol/sdk/shared/responseMessage.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { CallToolResultSchema, ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { answer, capabilities, drive, endpoint, identity, timeout } from "./driver.ts";

const server = endpoint();
const transport: Transport =
  server instanceof URL ? new StreamableHTTPClientTransport(server) : new StdioClientTransport(server);

// This client tells only its transport which version was agreed.
let protocolVersion: string | undefined;
const setProtocolVersion = transport.setProtocolVersion?.bind(transport);
transport.setProtocolVersion = (version) => {
  protocolVersion = version;
  setProtocolVersion?.(version);
};

const client = new Client(identity, { capabilities });
client.setRequestHandler(ElicitRequestSchema, answer);
await client.connect(transport, { timeout });
await drive({
  client,
  transport,
  protocolVersion,
  callTool: (params, options) =>
    params.task
      ? takeResult(
          client.experimental.tasks.callToolStream(params, CallToolResultSchema, {
            ...options,
            task: params.task,
          }),
        )
      : client.callTool(params, undefined, options),
});
