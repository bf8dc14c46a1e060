// The resources and the prompts.

import {
  type ContentBlock,
  completable,
  type McpServer,
  ResourceTemplate,
} from "@modelcontextprotocol/server";
import { z } from "zod";
import { embedded, image, text } from "./content.ts";

const fixedResources = {
  "static-text": { mimeType: "text/plain", text: "A note." },
  "static-binary": { mimeType: image.mimeType, blob: image.data },
  "watched-resource": { mimeType: "text/plain", text: "This never changes." },
};

export function addResources(server: McpServer): void {
  for (const [name, content] of Object.entries(fixedResources)) {
    const uri = `test://${name}`;
    server.registerResource(name, uri, { description: "Fixed content." }, () => ({
      contents: [{ uri, ...content }],
    }));
  }
  server.registerResource(
    "template",
    new ResourceTemplate("test://template/{id}/data", { list: undefined }),
    { description: "Holds its own id." },
    (uri, { id }) => ({
      contents: [{ uri: uri.href, mimeType: "application/json", text: JSON.stringify({ id }) }],
    }),
  );
  // No resource changes, so a subscriber is owed nothing.
  server.server.setRequestHandler("resources/subscribe", () => ({}));
  server.server.setRequestHandler("resources/unsubscribe", () => ({}));
}

const fromUser = (...blocks: ContentBlock[]) => ({
  messages: blocks.map((content) => ({ role: "user" as const, content })),
});

export function addPrompts(server: McpServer): void {
  const description = "A prompt for the suite.";
  const word = completable(z.string(), (start) =>
    ["paris", "park", "test"].filter((one) => one.startsWith(start)),
  );
  server.registerPrompt("test_simple_prompt", { description }, () => fromUser(text("Say something.")));
  server.registerPrompt("test_prompt_with_image", { description }, () =>
    fromUser(image, text("Describe it.")),
  );
  server.registerPrompt(
    "test_prompt_with_arguments",
    { description, argsSchema: z.object({ arg1: word, arg2: z.string() }) },
    ({ arg1, arg2 }) => fromUser(text(`Compare ${arg1} with ${arg2}.`)),
  );
  server.registerPrompt(
    "test_prompt_with_embedded_resource",
    { description, argsSchema: z.object({ resourceUri: z.string() }) },
    ({ resourceUri }) => fromUser(embedded(resourceUri), text("Summarize it.")),
  );
}
