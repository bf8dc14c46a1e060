// The tools that run as tasks, under the official extension of 2026-07-28.

import { setTimeout as sleep } from "node:timers/promises";
import {
  acceptedContent,
  type CallToolResult,
  type InputRequests,
  inputRequired,
  type McpServer,
  ProtocolErrorCode,
  type ServerContext,
} from "@modelcontextprotocol/server";
import {
  declaresTasksExtension,
  InMemoryTaskStore,
  type TaskHandle,
  TasksExtension,
} from "@modelcontextprotocol/server/ext/tasks";
import { z } from "zod";
import { says } from "./content.ts";
import { confirm, name } from "./questions.ts";

const store = new InMemoryTaskStore();
export const tasks = new TasksExtension(store, { defaultPollIntervalMs: 100 });

type Work = (task: TaskHandle) => Promise<CallToolResult>;

const ask =
  (questions: InputRequests): Work =>
  async (task) =>
    says(JSON.stringify(await task.requireInput(questions)));

const jobs: Record<string, Work> = {
  confirm_delete: ask({ confirm }),
  multi_input: ask({ name, confirm }),
  failing_job: async () => ({ ...says("The job failed."), isError: true }),
  protocol_error_job: () => Promise.reject(new Error("The job broke.")),
};

export function addTasks(server: McpServer): void {
  const description = "Runs as a task.";
  for (const [tool, work] of Object.entries(jobs)) {
    server.registerTool(tool, { description }, (context) => start(context, work));
  }
  server.registerTool(
    "greet",
    { description: "Never runs as a task.", inputSchema: z.object({ name: z.string() }) },
    (person) => says(`Hello, ${person.name}!`),
  );
  server.registerTool(
    "slow_compute",
    { description, inputSchema: z.object({ seconds: z.number(), label: z.string().optional() }) },
    ({ seconds }, context) => {
      const compute = (signal: AbortSignal) => sleep(seconds * 1000, says("Computed."), { signal });
      return declaresTasksExtension(context)
        ? start(context, (task) => compute(task.signal))
        : compute(context.mcpReq.signal);
    },
  );
  server.registerTool("test_tool_with_task", { description }, (context) => {
    const person = acceptedContent(context.mcpReq.inputResponses, "user_name");
    if (!person) return inputRequired({ inputRequests: { user_name: name } });
    return start(context, async () => says(`Hello, ${person.name}!`));
  });
}

async function start(context: ServerContext, work: Work): Promise<CallToolResult> {
  const created = await tasks.create(context);
  const task = store.handle(created.taskId);
  work(task).then(
    (result) => task.complete(result),
    async (error) => {
      if (!task.signal.aborted)
        await task.fail({ code: ProtocolErrorCode.InternalError, message: String(error) });
    },
  );
  return created;
}
