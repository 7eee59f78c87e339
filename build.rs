//! Copies `shaders/` to the build folder without comments or spare white space, which users would have to download.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=shaders");
    copy_minified(Path::new("shaders"), Path::new(&env::var_os("OUT_DIR").expect("cargo sets it")))
}

fn copy_minified(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() {
            copy_minified(&from, &to)?;
        } else if from.extension().is_some_and(|extension| extension == "wgsl") {
            fs::write(to, minify(&fs::read_to_string(from)?))?;
        }
    }
    Ok(())
}

/// Keeps a space only between two words or two operators, which would otherwise run together.
fn minify(source: &str) -> String {
    let is_word = |c: char| c.is_alphanumeric() || "_$".contains(c);
    let is_operator = |c: char| "+-*/%&|^<>=!".contains(c);
    let mut out = String::new();
    for token in source.lines().flat_map(|line| line.split("//").next().unwrap_or_default().split_whitespace()) {
        let both = |test: &dyn Fn(char) -> bool| out.ends_with(test) && token.starts_with(test);
        if both(&is_word) || both(&is_operator) {
            out.push(' ');
        }
        out.push_str(token);
    }
    out
}
