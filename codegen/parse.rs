//! Reads a shader and its imports into one list of parts, and notes what a launch must supply.

use std::fs;

/// A piece of a shader's text, or an instruction on how to put the text together.
pub enum Part {
    Text(String),
    /// What `$` stands for in the text from here on.
    Alias(String),
    /// The value of the variant of this name.
    Value(String),
    /// A name, and what it must equal. Without that it must be true, or be a binding that is given.
    If(String, Option<String>),
    Else,
    End,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Variant,
    Parameter,
    Binding { number: u8, is_written: bool, is_optional: bool },
}

/// Something that a launch supplies.
pub struct Input {
    pub role: Role,
    /// Its name in WGSL.
    pub name: String,
    /// Its type, as the directive gives it.
    pub kind: String,
    /// The file that declares it, and what `$` stands for there.
    pub file: String,
    pub alias: String,
}

#[derive(Default)]
pub struct Shader {
    pub name: String,
    pub parts: Vec<Part>,
    pub inputs: Vec<Input>,
    /// The imports that every variant has, which are not made again.
    imported: Vec<(String, String)>,
    /// How many `#if`s are open.
    depth: usize,
}

impl Shader {
    pub fn read(name: &str) -> Self {
        let mut shader = Self { name: name.into(), ..Self::default() };
        shader.include(name, name, "");
        assert!(shader.depth == 0, "{name} has an #if with no #endif");

        // Vectors come first, so that no field needs padding.
        shader.inputs.sort_by_key(|input| !input.kind.contains("vec4u"));
        let parameters = shader.inputs.iter().filter(|input| input.role == Role::Parameter);
        let fields: String = parameters.map(|input| format!("{}: {},", input.name, input.kind)).collect();
        // `Launch` has the sizes of both parts.
        shader.line(&format!("struct Parameters {{ {fields} @align(256) generated: array<vec4u, 48> }}"));
        shader.line("@group(0) @binding(0) var<uniform> p: Parameters;");
        shader
    }

    fn include(&mut self, path: &str, file: &str, alias: &str) {
        let source =
            fs::read_to_string(format!("shaders/{path}.wgsl")).unwrap_or_else(|error| panic!("{path}: {error}"));
        // Each file starts a new piece of text, so that shaders share the pieces of their imports.
        self.parts.push(if alias.is_empty() { Part::Text(String::new()) } else { Part::Alias(alias.into()) });
        for line in source.lines() {
            let text = line.split("//").next().unwrap_or_default().trim();
            let line = &text.replace('$', alias)[..];
            let mut input = |role, declaration: &str| {
                let (name, kind) = declaration.split_once(": ").unwrap_or_else(|| panic!("{path}: no type in {line}"));
                self.inputs.push(Input {
                    role,
                    name: name.into(),
                    kind: kind.into(),
                    file: file.into(),
                    alias: alias.into(),
                });
                (String::from(name), String::from(kind))
            };
            match line.split_once(' ').unwrap_or((line, "")) {
                ("#import", what) => {
                    assert!(alias.is_empty() || !what.contains(" as "), "{path}: one alias inside another");
                    self.import(what);
                }
                ("#parameter", declaration) => drop(input(Role::Parameter, declaration)),
                ("#variant", declaration) => {
                    let (name, kind) = input(Role::Variant, declaration);
                    if kind == "u32" || kind == "bool" {
                        self.text(&text.replace("#variant", "const").replace(':', " ="));
                        self.parts.push(Part::Value(name));
                        self.line(";");
                    }
                }
                ("#insert", name) => self.parts.push(Part::Value(name.into())),
                ("#if", condition) => {
                    let (name, value) = condition.split_once(" == ").unzip();
                    self.parts.push(Part::If(name.unwrap_or(condition).into(), value.map(String::from)));
                    self.depth += 1;
                }
                ("#else", _) => self.parts.push(Part::Else),
                ("#endif", _) => {
                    self.parts.push(Part::End);
                    self.depth -= 1;
                }
                ("@group(0)", rest) => {
                    let (number, rest) = rest["@binding(".len()..].split_once(')').expect("a binding's number");
                    let (access, declaration) = rest.split_once("> ").expect("a binding's access");
                    let (is_written, is_optional) = (access.contains("write"), self.depth > 0);
                    input(
                        Role::Binding { number: number.parse().expect("a number"), is_written, is_optional },
                        declaration,
                    );
                    self.line(text);
                }
                _ => {
                    assert!(!line.starts_with('#'), "{path}: unknown directive {line}");
                    self.line(text);
                }
            }
        }
        self.parts.push(Part::Text(String::new()));
    }

    fn import(&mut self, what: &str) {
        let (file, alias) = what.split_once(" as ").unwrap_or((what, ""));
        let key = (String::from(file), String::from(alias));
        if self.imported.contains(&key) {
            return;
        }
        if self.depth == 0 {
            self.imported.push(key);
        }
        let path = if file.contains('/') { file.into() } else { format!("shared/{file}") };
        self.include(&path, file, alias);
    }

    fn text(&mut self, text: &str) {
        match self.parts.last_mut() {
            Some(Part::Text(piece)) => piece.push_str(text),
            _ => self.parts.push(Part::Text(text.into())),
        }
    }

    fn line(&mut self, line: &str) {
        if !line.is_empty() {
            self.text(&format!("{line}\n"));
        }
    }
}
