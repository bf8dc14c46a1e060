fn main() -> std::process::ExitCode {
    readgate::main()
}
