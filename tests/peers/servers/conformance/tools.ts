// The tools that need nothing from the client.

import { setTimeout as sleep } from "node:timers/promises";
import {
  type CallToolResult,
  fromJsonSchema,
  type McpServer,
  type ServerContext,
  type ServerNotifier,
} from "@modelcontextprotocol/server";
import { z } from "zod";
import { audio, embedded, image, says, text } from "./content.ts";

const fixedResults: Record<string, CallToolResult> = {
  test_simple_text: says("Plain text."),
  test_image_content: { content: [image] },
  test_audio_content: { content: [audio] },
  test_embedded_resource: { content: [embedded("test://embedded-resource")] },
  test_multiple_content_types: { content: [text("Three kinds:"), image, embedded("test://mixed")] },
  test_error_handling: { ...says("This tool always fails."), isError: true },
};

/** Has every keyword of JSON Schema 2020-12 that the suite expects to survive. */
const richSchema = JSON.parse(`{
  "$schema": "https://json-schema.org/draft/2020-12/schema",
  "type": "object",
  "$defs": { "address": { "$anchor": "addressDef", "type": "object" } },
  "properties": { "address": { "$ref": "#/$defs/address" }, "phone": {}, "email": {} },
  "allOf": [{ "anyOf": [{ "required": ["phone"] }, { "required": ["email"] }] }],
  "if": { "required": ["address"] },
  "then": { "required": ["phone"] },
  "else": { "required": ["email"] },
  "additionalProperties": false
}`);

export function addTools(server: McpServer, notifier?: ServerNotifier): void {
  for (const [name, result] of Object.entries(fixedResults)) {
    server.registerTool(name, { description: "Gives a fixed result." }, () => result);
  }
  for (const name of ["test_tool_with_logging", "test_logging_tool"]) {
    server.registerTool(name, { description: "Logs three lines." }, logThrice);
  }
  server.registerTool("test_tool_with_progress", { description: "Reports its progress." }, reportProgress);
  server.registerTool("test_trigger_tool_change", { description: "Announces new tools." }, () => {
    notifier ? notifier.toolsChanged() : server.sendToolListChanged();
    return says("Announced.");
  });
  server.registerTool("test_trigger_prompt_change", { description: "Announces new prompts." }, () => {
    notifier ? notifier.promptsChanged() : server.sendPromptListChanged();
    return says("Announced.");
  });
  server.registerTool(
    "json_schema_2020_12_tool",
    { description: "Has a rich schema.", inputSchema: fromJsonSchema(richSchema) },
    () => says("The arguments fit."),
  );
  server.registerTool(
    "test_mirrored_argument",
    {
      description: "Has an argument that a header mirrors.",
      inputSchema: z.object({ region: z.string().meta({ "x-mcp-header": "Region" }) }),
    },
    ({ region }) => says(region),
  );
}

async function logThrice({ mcpReq }: ServerContext): Promise<CallToolResult> {
  for (const line of ["started", "working", "finished"]) {
    await mcpReq.log("info", line);
    await sleep(50);
  }
  return says("Logged.");
}

async function reportProgress({ mcpReq }: ServerContext): Promise<CallToolResult> {
  const progressToken = mcpReq._meta?.progressToken;
  for (const progress of progressToken === undefined ? [] : [0, 50, 100]) {
    await mcpReq.notify({
      method: "notifications/progress",
      params: { progressToken, progress, total: 100 },
    });
    await sleep(50);
  }
  return says("Done.");
}
