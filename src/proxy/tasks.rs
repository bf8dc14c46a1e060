//! The `tasks/*` requests. A task can be reached only where it was started.

use super::Relay;
use crate::upstream::UpstreamError;
use crate::wire::{Exchange, Json, Request, Response, RpcError, method};

impl Relay {
    pub(super) async fn task_request(
        &self,
        request: Request,
        exchange: &Exchange,
    ) -> Result<Response, UpstreamError> {
        let observer = &self.link.observer;
        if request.method == method::TASKS_LIST {
            let mut response = self.relay(request, exchange).await?;
            if let Ok(page) = &mut response.body {
                let mut tasks = page.get("tasks").and_then(Json::array).unwrap_or_default();
                tasks.retain(|task| {
                    task.object()
                        .and_then(|task| task.string("taskId"))
                        .is_some_and(|id| observer.owns_task(&id))
                });
                page.set("tasks", Json::array_of(&tasks));
            }
            return Ok(response);
        }
        let Some(task_id) = request.params.string("taskId").filter(|id| observer.owns_task(id)) else {
            let message = "Task not found. Give the taskId that a tool call on this connection returned.";
            return Ok(Response::error(request.id, RpcError::invalid_params(message)));
        };
        let brings_result = request.method == method::TASKS_RESULT;
        let mut response = self.link.request(request, exchange).await?;
        observer.vet_input_requests(&mut response);
        observer.redact(&mut response.extra);
        match &mut response.body {
            body if brings_result => observer.present_task_result(&task_id, body).await,
            Ok(state) => observer.present_task_state(&task_id, state).await,
            Err(error) => observer.redact(error),
        }
        Ok(response)
    }
}
