// The server that the conformance suite's scenarios ask for, on the TypeScript SDK, in both eras.
// It serves stdio, or with the argument `http` a free loopback port.
// With `http resumable` a session's streams can be taken up again by `Last-Event-ID`.

import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import {
  createMcpHandler,
  hostHeaderValidationResponse,
  isLegacyRequest,
  localhostAllowedHostnames,
  localhostAllowedOrigins,
  McpServer,
  originValidationResponse,
  PROTOCOL_VERSION_META_KEY,
  type ServerNotifier,
  UnsupportedProtocolVersionError,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { addQuestions, requestState } from "./questions.ts";
import { addPrompts, addResources } from "./resources.ts";
import { addHangingUp, eventStore } from "./resumption.ts";
import { addTasks, tasks } from "./tasks.ts";
import { addTools } from "./tools.ts";

/** Where each request has a server of its own, changes are announced through `notifier`. */
function build(notifier?: ServerNotifier): McpServer {
  const server = new McpServer(
    { name: "conformance-fixture", version: "1.0.0" },
    { capabilities: { logging: {}, resources: { subscribe: true } }, requestState, extensions: [tasks] },
  );
  addTools(server, notifier);
  addQuestions(server);
  addTasks(server);
  addHangingUp(server);
  addResources(server);
  addPrompts(server);
  return server;
}

function serveHttp(): void {
  const modern = createMcpHandler((): McpServer => build(modern.notify), { legacy: "reject" });
  const fetch = async (request: Request): Promise<Response> =>
    hostHeaderValidationResponse(request, localhostAllowedHostnames()) ??
    originValidationResponse(request, localhostAllowedOrigins()) ??
    ((await isLegacyRequest(request)) ? inSession(request) : modern.fetch(request));
  createServer(toNodeHandler({ fetch })).listen(0, "127.0.0.1");
}

const sessions = new Map<string, WebStandardStreamableHTTPServerTransport>();

async function inSession(request: Request): Promise<Response> {
  const id = request.headers.get("mcp-session-id");
  if (id !== null) return sessions.get(id)?.handleRequest(request) ?? new Response(null, { status: 404 });
  const transport = new WebStandardStreamableHTTPServerTransport({
    ...(process.argv[3] === "resumable" && { eventStore: eventStore(), retryInterval: 50 }),
    sessionIdGenerator: randomUUID,
    onsessioninitialized: (opened) => void sessions.set(opened, transport),
    onsessionclosed: (closed) => void sessions.delete(closed),
  });
  await build().connect(transport);
  return transport.handleRequest(request);
}

/** On stdio the SDK checks only the first request's version, and the suite asks with a wrong one later. */
function checkingVersions(fixture: McpServer): McpServer {
  const supported = ["2026-07-28"];
  fixture.server.use("server/discover", (request, context, next) => {
    const envelope: Record<string, unknown> = context.mcpReq.envelope ?? {};
    const requested = String(envelope[PROTOCOL_VERSION_META_KEY]);
    if (!supported.includes(requested)) throw new UnsupportedProtocolVersionError({ supported, requested });
    return next(request, context);
  });
  return fixture;
}

if (process.argv[2] === "http") serveHttp();
else serveStdio(() => checkingVersions(build()));
