// Version 2 of the TypeScript SDK's client.

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { answer, capabilities, drive, endpoint, identity, timeout } from "./driver.ts";

const server = endpoint();
const transport =
  server instanceof URL ? new StreamableHTTPClientTransport(server) : new StdioClientTransport(server);

const client = new Client(identity, { capabilities, versionNegotiation: { mode: "auto" } });
client.setRequestHandler("elicitation/create", answer);
await client.connect(transport, { timeout });
await drive({
  client,
  transport,
  protocolVersion: client.getNegotiatedProtocolVersion(),
  callTool: (params, options) => client.callTool(params, options),
});
