//! The allocator on Linux. glibc's is slow where one thread frees what another allocated, as happens in every call.

use std::time::Duration;

use mimalloc::sys::{mi_option_arena_eager_commit, mi_option_arena_reserve};
use mimalloc::{MiMalloc, option_set};

const ARENA_KIB: std::ffi::c_long = 32 << 10;
const RELEASE_INTERVAL: Duration = Duration::from_secs(1);

#[global_allocator]
static ALLOCATOR: MiMalloc = MiMalloc;

/// Rust's runtime makes the first allocation before `main`, so the loader calls this.
// SAFETY: `configure` only sets two of mimalloc's options, which needs nothing of Rust's runtime.
#[expect(unsafe_code, reason = "nothing else runs before the runtime")]
#[unsafe(link_section = ".init_array")]
#[used]
static CONFIGURE: extern "C" fn() = configure;

/// By default the first allocation maps a gigabyte, which `ulimit -d` and `ulimit -v` count.
extern "C" fn configure() {
    option_set(mi_option_arena_reserve, ARENA_KIB);
    option_set(mi_option_arena_eager_commit, 0);
}

/// mimalloc returns freed memory to the system only while it is in use, so an idle process would keep a large result's.
pub async fn release_freed_memory() {
    loop {
        tokio::time::sleep(RELEASE_INTERVAL).await;
        mimalloc::collect(true);
    }
}
