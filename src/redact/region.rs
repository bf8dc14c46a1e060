//! The part of an MCP message that a value is in, which decides how it may be redacted.

use serde_json::Value;

use super::names::NameClassifier;

/// Where a JSON value is in a message.
#[derive(Clone, Copy)]
pub struct Location<'j> {
    pub region: Region,
    pub key: Option<&'j str>,
    pub output_schema: Option<&'j Value>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Region {
    /// A result, an error, or a part of one whose keys the protocol defines.
    Message,
    /// The params of a server's request, where `url` is a page that a person must open.
    Request,
    /// A map of requests under keys that the server chose.
    Requests,
    /// The `data` of an error or a log message.
    ErrorData,
    /// A content block, or a resource's contents.
    ContentBlock,
    /// A block's text.
    Text,
    /// A block's base64, which is masked only if it decodes to text.
    Blob,
    /// Tools and schemas. Their keys only describe values, so a property called `password` is no secret.
    Definition,
    /// `structuredContent`, which must stay valid under the tool's output schema.
    Structured,
    Data,
    /// Useless if altered, so only known secrets are masked in it.
    Opaque,
    /// Never changed.
    Verbatim,
}

impl Region {
    /// The region of the value under `key`.
    pub fn under(self, key: &str, names: &NameClassifier<'_>) -> Self {
        let region = self.member(key);
        if region.has_meaningful_keys() && names.is_exempt(key) { Self::Opaque } else { region }
    }

    fn member(self, key: &str) -> Self {
        match (self, key) {
            (Self::Request, "url") => Self::Opaque,
            (Self::Message | Self::Request, _) => Self::member_of_message(key),
            (Self::Requests, _) => Self::Message,
            (Self::ErrorData, "elicitations") => Self::Request,
            (Self::ContentBlock, "id" | "toolUseId") => Self::Verbatim,
            (Self::ContentBlock, "data" | "blob") => Self::Blob,
            (Self::ContentBlock, "text") => Self::Text,
            (Self::ContentBlock, "resource" | "content") => Self::ContentBlock,
            (Self::Definition, "pattern" | "enum" | "const" | "$ref") => Self::Opaque,
            (Self::ErrorData | Self::ContentBlock | Self::Text, _) => Self::Data,
            _ => self,
        }
    }

    fn member_of_message(key: &str) -> Self {
        match key {
            "nextCursor" | "requestState" | "progressToken" | "taskId" | "requestId" | "elicitationId" => {
                Self::Verbatim
            }
            "result" | "error" | "task" | "tasks" | "messages" | "_meta" => Self::Message,
            "io.modelcontextprotocol/related-task" => Self::Message,
            "params" => Self::Request,
            "inputRequests" => Self::Requests,
            "data" => Self::ErrorData,
            "content" | "contents" => Self::ContentBlock,
            "tools" | "requestedSchema" | "capabilities" => Self::Definition,
            "structuredContent" => Self::Structured,
            _ => Self::Data,
        }
    }

    /// Whether a key here can mark its value as secret.
    pub fn has_meaningful_keys(self) -> bool {
        !matches!(
            self,
            Self::Requests
                | Self::Definition
                | Self::Opaque
                | Self::Verbatim
                | Self::Blob
                | Self::ContentBlock
                | Self::Text
        )
    }
}
