/// A call's buffers are often freed by another thread than made them, which takes a lock in glibc's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // By default a large result's buffers stay resident for a second, and so pile up.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
    readgate::main()
}
