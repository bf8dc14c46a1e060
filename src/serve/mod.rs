//! The agent's side: stdio or HTTP, and who is calling.

mod backend;
mod http;
mod session;
mod signals;
mod stdio;

use std::sync::Arc;

use self::backend::Backend;
pub use self::signals::interrupted;
use crate::config::ConfigError;
use crate::pipeline::Gateway;

#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error("{0}")]
    Failed(String),
}

/// Serves until the agent leaves, the server dies or a signal arrives.
pub async fn serve(gateway: &Arc<Gateway>) -> Result<(), ServeError> {
    match &gateway.settings.listen {
        Some(address) => http::serve(gateway, address).await,
        None => stdio::serve(gateway, Backend::only(gateway)?).await,
    }
}
