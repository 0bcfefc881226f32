//! On Linux the command is linked at a fixed address. Relocating the tables of the standard library and of Cranelift
//! would copy a hundred pages at each start, a fifth of a short run. Its heap, stacks, libraries and compiled code still
//! lie at random addresses, and a program that embeds the engine is not affected.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = |name| std::env::var(format!("CARGO_CFG_TARGET_{name}")).unwrap_or_default();
    if target("OS") == "linux" && target("ENV") == "gnu" && !target("FEATURE").contains("crt-static") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
