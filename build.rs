//! Turns each shader in `shaders/` into a Rust struct that launches it. `shaders/README.md` describes the directives.

#[path = "codegen/emit.rs"]
mod emit;
#[path = "codegen/parse.rs"]
mod parse;

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=shaders");
    let mut names = Vec::new();
    for entry in fs::read_dir("shaders")? {
        names.extend(entry?.file_name().to_string_lossy().strip_suffix(".wgsl").map(String::from));
    }
    names.sort();
    let shaders: Vec<_> = names.iter().map(|name| parse::Shader::read(name)).collect();
    fs::write(Path::new(&env::var_os("OUT_DIR").expect("cargo sets it")).join("shaders.rs"), emit::module(&shaders))
}
