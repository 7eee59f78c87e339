//! Writes the module `gpu::shaders`: for each shader, its steps and a struct with a field for each of its inputs.
//!
//! The inputs that an import declares make a struct of their own, so that one Rust function can fill them for every
//! shader. An import with a single input gives a plain field.

use crate::parse::{Input, Part, Role, Shader};
use std::collections::BTreeMap;

pub fn module(shaders: &[Shader]) -> String {
    let (mut text, mut types, mut launchers) = (String::new(), BTreeMap::new(), String::new());
    for (id, shader) in shaders.iter().enumerate() {
        launchers += &launcher(id, shader, &mut text, &mut types);
    }
    format!("pub const TEXT: &str = {text:?};\n{}{launchers}", types.into_values().collect::<String>())
}

fn camel(name: &str) -> String {
    name.split('_').map(|word| word[..1].to_uppercase() + &word[1..].to_lowercase()).collect()
}

/// The names of an enum's values, if that is what the input is.
fn choices(input: &Input) -> Option<Vec<&str>> {
    input.kind.contains(" | ").then(|| input.kind.split(" | ").collect())
}

fn rust_type(input: &Input) -> String {
    match (input.role, &*input.kind) {
        (Role::Binding { is_optional: true, .. }, _) => "Option<&'a Buffer>".into(),
        (Role::Binding { .. }, _) => "&'a Buffer".into(),
        (_, "u32") => "usize".into(),
        (_, "bool" | "f32") => input.kind.clone(),
        (_, "Expression") => "&'static str".into(),
        (_, "vec4u") => "[u32; 4]".into(),
        (_, kind) if choices(input).is_none() => {
            let count = kind.strip_prefix("array<vec4u, ").unwrap_or_else(|| panic!("unknown type {kind}"));
            format!("[[u32; 4]; {}]", count.trim_end_matches('>'))
        }
        _ => camel(&input.name),
    }
}

/// Gives the field of the shader's struct that holds `input`, with its type, and the path from the struct to the value.
fn field(shader: &Shader, input: &Input, types: &mut BTreeMap<String, String>) -> (String, String) {
    if let Some(choices) = choices(input) {
        let name = camel(&input.name);
        types.insert(
            name.clone(),
            format!("#[derive(Clone, Copy, Default)]\npub enum {name} {{ #[default] {} }}\n", choices.join(", ")),
        );
    }
    let family: Vec<_> =
        shader.inputs.iter().filter(|other| (&other.file, &other.alias) == (&input.file, &input.alias)).collect();
    if input.file == shader.name || family.len() == 1 {
        let name = input.name.to_lowercase();
        return (format!("pub {name}: {},", rust_type(input)), name);
    }
    let inner = |input: &Input| input.name[input.alias.len()..].trim_start_matches('_').to_lowercase();
    let fields: String = family.iter().map(|input| format!("pub {}: {},", inner(input), rust_type(input))).collect();
    let kind = camel(&input.file);
    types.insert(kind.clone(), format!("#[derive(Clone, Copy, Default)]\npub struct {kind} {{ {fields} }}\n"));
    let outer = if input.alias.is_empty() { input.file.clone() } else { format!("{}_{}", input.file, input.alias) };
    (format!("pub {outer}: {kind},"), format!("{outer}.{}", inner(input)))
}

fn launcher(id: usize, shader: &Shader, text: &mut String, types: &mut BTreeMap<String, String>) -> String {
    let (mut fields, mut slots) = (Vec::new(), String::new());
    let [mut numbers, mut expressions, mut words, mut buffers]: [String; 4] = Default::default();
    let mut vectors = String::from("&[]");
    for input in &shader.inputs {
        if input.name == "WORKGROUP" {
            numbers += "grid.size as u32,";
            continue;
        }
        let (declaration, path) = field(shader, input, types);
        if !fields.contains(&declaration) {
            fields.push(declaration);
        }
        match (input.role, &*input.kind) {
            (Role::Variant, "Expression") => expressions += &format!("self.{path},"),
            (Role::Variant, _) => numbers += &format!("self.{path} as u32,"),
            (Role::Parameter, "u32") => words += &format!("self.{path} as u32,"),
            (Role::Parameter, "f32") => words += &format!("self.{path}.to_bits(),"),
            (Role::Parameter, kind) => {
                assert!(vectors == "&[]", "{} has two parameters of vectors", shader.name);
                vectors = if kind == "vec4u" { format!("&self.{path}") } else { format!("self.{path}.as_flattened()") };
            }
            (Role::Binding { number, is_written, is_optional }, _) => {
                buffers += &format!("{}(self.{path}),", if is_optional { "" } else { "Some" });
                slots += &format!("Binding {{ number: {number}, is_written: {is_written}, reads: !0 }},");
            }
        }
    }
    let (name, fields, steps) = (camel(&shader.name), fields.concat(), steps(shader, text));
    let lifetime = if buffers.is_empty() { "" } else { "<'a>" };
    format!(
        "#[derive(Clone, Copy)]
        pub struct {name}{lifetime} {{ {fields} }}
        impl{lifetime} {name}{lifetime} {{
            #[allow(dead_code)]
            pub fn launch(&self, driver: &Driver, grid: Grid) {{
                self.launch_with(driver, grid, None);
            }}
            pub fn launch_with(&self, driver: &Driver, grid: Grid, generated: Option<&Generated>) {{
                static SHADER: Shader = Shader {{ id: {id}, text: TEXT, steps: &[{steps}], bindings: &[{slots}] }};
                driver.launch(&Launch {{
                    shader: &SHADER, numbers: &[{numbers}], expressions: &[{expressions}],
                    parameters: [{vectors}, &[{words}]], buffers: &[{buffers}], generated, workgroups: grid.count,
                }});
            }}
        }}\n"
    )
}

/// The steps that put the shader's text together. Its pieces go into `text`, unless they are there already.
fn steps(shader: &Shader, text: &mut String) -> String {
    let is_expression = |input: &Input| input.kind == "Expression";
    let find = |name: &str| {
        let input = shader.inputs.iter().find(|input| input.name == name && input.role != Role::Parameter);
        let input = input.unwrap_or_else(|| panic!("{} has no variant or binding {name}", shader.name));
        let is_alike = |other: &&Input| {
            std::mem::discriminant(&other.role) == std::mem::discriminant(&input.role)
                && is_expression(other) == is_expression(input)
        };
        (input, shader.inputs.iter().filter(is_alike).position(|other| other.name == name).expect("it was found"))
    };

    // A branch is written with a gap for the number of steps to skip, which its #else or #endif fills in.
    let (mut steps, mut open) = (Vec::<String>::new(), Vec::new());
    for part in &shader.parts {
        if matches!(part, Part::Else | Part::End) {
            let branch: usize = open.pop().expect("an #if");
            let skipped = steps.len() - branch - usize::from(matches!(part, Part::End));
            steps[branch] = steps[branch].replace('?', &skipped.to_string());
        }
        if matches!(part, Part::If(..) | Part::Else) {
            open.push(steps.len());
        }
        steps.push(match part {
            Part::End => continue,
            Part::Text(piece) if piece.is_empty() => continue,
            Part::Text(piece) | Part::Alias(piece) => {
                let kind = if matches!(part, Part::Text(_)) { "Text" } else { "Alias" };
                let start = text.find(piece).unwrap_or_else(|| {
                    text.push_str(piece);
                    text.len() - piece.len()
                });
                format!("Step::{kind} {{ start: {start}, length: {} }},", piece.len())
            }
            Part::Value(name) => match find(name) {
                (input, at) if is_expression(input) => format!("Step::Expression({at}),"),
                (_, at) => format!("Step::Number({at}),"),
            },
            Part::If(name, value) => match find(name) {
                (input, at) if input.role == Role::Variant => {
                    let value = value.as_deref().unwrap_or("1");
                    let choice =
                        choices(input).map(|all| all.iter().position(|known| *known == value).expect("a choice"));
                    let value = choice.map_or(value.into(), |choice| choice.to_string());
                    format!("Step::IfEqual {{ number: {at}, value: {value}, skip: ? }},")
                }
                (_, at) => format!("Step::IfBound {{ buffer: {at}, skip: ? }},"),
            },
            Part::Else => "Step::Skip(?),".into(),
        });
    }
    steps.concat()
}
