// The tools and the prompt that ask the client for input. Before 2026-07-28 the SDK sends the questions as requests.

import { randomBytes } from "node:crypto";
import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  createRequestStateCodec,
  type ElicitRequestFormParams,
  type InputRequest,
  type InputRequests,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  type McpServer,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { z } from "zod";
import { says, text } from "./content.ts";

/** Holds the number of the round that the client is answering, signed. */
export const requestState = createRequestStateCodec<number>({ key: randomBytes(32) });

const form = (
  properties: ElicitRequestFormParams["requestedSchema"]["properties"],
  message = "Fill this in.",
) => inputRequired.elicit({ message, requestedSchema: { type: "object", properties } });
const sample = (prompt: string) =>
  inputRequired.createMessage({ messages: [{ role: "user", content: text(prompt) }], maxTokens: 100 });

const string = { type: "string" } as const;
export const name = form({ name: string });
export const confirm = form({ ok: { type: "boolean" } });
const greeting = sample("Say hello.");
const roots = inputRequired.listRoots();

const defaults = form({
  name: { ...string, default: "John Doe" },
  age: { type: "integer", default: 30 },
  score: { type: "number", default: 95.5 },
  status: { ...string, enum: ["active", "inactive", "pending"], default: "active" },
  verified: { type: "boolean", default: true },
});

const numbered = (prefix: string) => [1, 2, 3].map((number) => `${prefix}${number}`);
const titled = numbered("value").map((value) => ({ const: value, title: value.toUpperCase() }));
const enums = form({
  untitledSingle: { ...string, enum: numbered("option") },
  titledSingle: { ...string, oneOf: titled },
  legacyEnum: { ...string, enum: numbered("opt"), enumNames: numbered("Choice ") },
  untitledMulti: { type: "array", items: { ...string, enum: numbered("option") } },
  titledMulti: { type: "array", items: { anyOf: titled } },
});

/** Each tool's questions, round by round. */
const interviews: Record<string, InputRequests[]> = {
  test_elicitation_sep1034_defaults: [{ defaults }],
  test_elicitation_sep1330_enums: [{ enums }],
  test_input_required_result_elicitation: [{ user_name: name }],
  test_input_required_result_list_roots: [{ client_roots: roots }],
  test_input_required_result_multi_round: [{ step1: name }, { step2: form({ color: string }) }],
  test_input_required_result_multiple_inputs: [{ user_name: name, greeting, client_roots: roots }],
  test_input_required_result_request_state: [{ confirm }],
  test_input_required_result_sampling: [{ capital_question: sample("Name the capital of France.") }],
  test_input_required_result_tampered_state: [{ confirm }],
  test_missing_capability: [{ greeting }],
  test_streaming_elicitation: [{ confirm }],
};

export function addQuestions(server: McpServer): void {
  const description = "Asks the client for input.";
  for (const [tool, rounds] of Object.entries(interviews)) {
    server.registerTool(tool, { description }, (context) => interview(context, rounds));
  }
  server.registerTool("test_input_required_result_capabilities", { description }, (context) =>
    interview(context, [answerable(context)]),
  );
  server.registerTool(
    "test_sampling",
    { description, inputSchema: z.object({ prompt: z.string() }) },
    ({ prompt }, context) => interview(context, [{ completion: sample(prompt) }]),
  );
  server.registerTool(
    "test_elicitation",
    { description, inputSchema: z.object({ message: z.string() }) },
    ({ message }, context) =>
      interview(context, [{ user: form({ username: string, email: string }, message) }]),
  );
  server.registerPrompt(
    "test_input_required_result_prompt",
    { description, argsSchema: z.object({}) },
    async (_, context) => {
      const pending = await nextRound(context, [{ user_context: form({ context: string }) }]);
      return (
        pending ?? {
          messages: [{ role: "user", content: text(JSON.stringify(context.mcpReq.inputResponses)) }],
        }
      );
    },
  );
}

async function interview(context: ServerContext, rounds: InputRequests[]) {
  const { requestState: state, inputResponses } = context.mcpReq;
  const verdict = state() === undefined ? "no state" : "state-ok";
  return (await nextRound(context, rounds)) ?? says(`${verdict}: ${JSON.stringify(inputResponses)}`);
}

/** Repeats a round until it is answered in full. Gives nothing after the last. */
async function nextRound(
  { mcpReq }: ServerContext,
  rounds: InputRequests[],
): Promise<InputRequiredResult | undefined> {
  const current = mcpReq.requestState<number>() ?? 0;
  const isAnswered = (key: string) => inputResponse(mcpReq.inputResponses, key).kind !== "missing";
  const round = Object.keys(rounds[current] ?? {}).every(isAnswered) ? current + 1 : current;
  const inputRequests = rounds[round];
  return inputRequests && inputRequired({ inputRequests, requestState: await requestState.mint(round) });
}

function answerable({ mcpReq }: ServerContext): InputRequests {
  const envelope: Record<string, unknown> = mcpReq.envelope ?? {};
  const declared = (envelope[CLIENT_CAPABILITIES_META_KEY] ?? {}) as ClientCapabilities;
  const questions: Record<string, InputRequest> = { elicitation: name, sampling: greeting, roots };
  return Object.fromEntries(Object.entries(questions).filter(([capability]) => capability in declared));
}
