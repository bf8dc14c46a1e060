//! A JSON-RPC reply as the agent got it.

use std::ops::Deref;

use super::{Value, parse};

/// Dereferences to the whole message.
#[derive(Clone, Debug)]
pub struct Reply(pub Value);

impl Deref for Reply {
    type Target = Value;

    fn deref(&self) -> &Value {
        &self.0
    }
}

impl Reply {
    #[track_caller]
    pub fn result(&self) -> &Value {
        assert!(self.get("result").is_some(), "not a result: {:.2000}", self.to_string());
        &self["result"]
    }

    /// The result of a call that was neither refused nor failed.
    #[track_caller]
    pub fn success(&self) -> &Value {
        assert!(self.result()["isError"] != true, "not a success: {:.2000}", self.to_string());
        self.result()
    }

    /// The text blocks of a tool result, a line each.
    #[track_caller]
    pub fn text(&self) -> String {
        let blocks = self.result()["content"].as_array().into_iter().flatten();
        blocks.filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n")
    }

    /// The structured content, else the text as JSON.
    #[track_caller]
    pub fn data(&self) -> Value {
        match self.result().get("structuredContent") {
            Some(data) => data.clone(),
            None => parse(&self.text()),
        }
    }

    /// The code of readgate's refusal, whether it came as a tool result or as a JSON-RPC error.
    pub fn refusal(&self) -> Option<&str> {
        let in_result = &self["result"]["_meta"]["readgate/decision"];
        in_result["code"].as_str().or(self["error"]["data"]["code"].as_str())
    }

    #[track_caller]
    pub fn observation_id(&self) -> String {
        let id = self.result()["_meta"]["readgate/observation_id"].as_str();
        assert!(id.is_some(), "no observation id: {:.2000}", self.to_string());
        id.unwrap().to_owned()
    }

    /// The code of a JSON-RPC error.
    pub fn error_code(&self) -> Option<i64> {
        self["error"]["code"].as_i64()
    }

    /// A JSON-RPC error as text, with its data.
    #[track_caller]
    pub fn error(&self) -> String {
        assert!(self.get("error").is_some(), "not an error: {:.2000}", self.to_string());
        self["error"].to_string()
    }

    /// The names on a page of `tools/list`.
    #[track_caller]
    pub fn tool_names(&self) -> Vec<String> {
        let tools = self.result()["tools"].as_array().unwrap();
        tools.iter().map(|tool| tool["name"].as_str().unwrap().to_owned()).collect()
    }
}
