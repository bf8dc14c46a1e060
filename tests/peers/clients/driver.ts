// Lets a test drive an SDK client: one JSON line in for each request, one out for each reply.
// The other end is support/client.py.

import { createInterface } from "node:readline";

export const identity = { name: "readgate-tests", version: "1.0.0" };
export const capabilities = { elicitation: { form: {} } };

/** The members of any request that the tests make. */
export type Params = {
  name: string;
  uri: string;
  arguments: Record<string, string>;
  task?: { ttl?: number };
};
export type CallOptions = { signal: AbortSignal; timeout: number; onprogress: () => void };

/** What both versions of the SDK's client have in common. */
interface Client {
  getServerVersion(): unknown;
  getServerCapabilities(): unknown;
  getInstructions(): unknown;
  listTools(): Promise<unknown>;
  listPrompts(): Promise<unknown>;
  listResources(): Promise<unknown>;
  getPrompt(params: Params): Promise<unknown>;
  readResource(params: Params): Promise<unknown>;
  close(): Promise<void>;
}

type Connection = {
  client: Client;
  transport: { onmessage?(message: object, extra?: object): void };
  protocolVersion: string | undefined;
  callTool(params: Params, options: CallOptions): Promise<unknown>;
};

/** The test's own time limit comes first. */
export const timeout = 600_000;

const seen = { progress: [] as number[], questions: [] as string[] };

export function endpoint(): URL | { command: string; args: string[]; env: Record<string, string> } {
  const given: string | [string, ...string[]] = JSON.parse(process.argv[2] ?? "");
  if (typeof given === "string") return new URL(given);
  return { command: given[0], args: given.slice(1), env: process.env as Record<string, string> };
}

export function answer(request: { params: { message: string } }) {
  seen.questions.push(request.params.message);
  return { action: "accept" as const, content: { name: "Ada" } };
}

export async function drive(connection: Connection): Promise<void> {
  const { client, protocolVersion } = connection;
  watchProgress(connection.transport);
  send({
    protocolVersion,
    serverInfo: client.getServerVersion(),
    capabilities: client.getServerCapabilities(),
    instructions: client.getInstructions(),
  });
  for await (const line of createInterface({ input: process.stdin })) {
    const outcome = await perform(connection, JSON.parse(line));
    send({ ...outcome, progress: seen.progress.splice(0), questions: seen.questions.splice(0) });
  }
  await client.close();
}

// The SDK drops a notification that it reads together with the result, so progress is noted a layer below.
function watchProgress(transport: Connection["transport"]): void {
  const deliver = transport.onmessage;
  transport.onmessage = (message: { method?: string; params?: { progress: number } }, extra) => {
    if (message.method === "notifications/progress" && message.params)
      seen.progress.push(message.params.progress);
    deliver?.(message, extra);
  };
}

async function perform(connection: Connection, order: { method: string; params: Params; cancel: boolean }) {
  const { client } = connection;
  const controller = new AbortController();
  const onprogress = () => order.cancel && controller.abort();
  const requests: Record<string, () => Promise<unknown>> = {
    "tools/list": () => client.listTools(),
    "tools/call": () => connection.callTool(order.params, { signal: controller.signal, timeout, onprogress }),
    "prompts/list": () => client.listPrompts(),
    "prompts/get": () => client.getPrompt(order.params),
    "resources/list": () => client.listResources(),
    "resources/read": () => client.readResource(order.params),
  };
  const request = requests[order.method];
  if (!request) throw new Error(`the driver does not know ${order.method}`);
  try {
    return { result: await request() };
  } catch (error) {
    const { code, message } = error as Error & { code?: unknown };
    return controller.signal.aborted ? {} : { error: { code, message } };
  }
}

function send(message: object): void {
  process.stdout.write(`${JSON.stringify(message)}\n`);
}
