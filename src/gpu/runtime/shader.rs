//! A shader as the build leaves it, and one dispatch of it.

use crate::kernel::Buffer;
use std::fmt::Write;

/// A dispatch's parameters are the shader's own words, and then those of its generated text. WebGPU asks that they start
/// at a multiple of 64 words.
pub const OWN_WORDS: usize = 64;
pub const GENERATED_WORDS: usize = 192;
pub const PARAMETER_WORDS: usize = OWN_WORDS + GENERATED_WORDS;
/// No shader's own binding has so high a number.
pub const FIRST_GENERATED_BINDING: usize = 16;

/// One step in putting a variant's text together. Numbers, expressions and buffers are those of the `Launch`.
#[derive(Clone, Copy)]
pub enum Step {
    Text {
        start: u32,
        length: u16,
    },
    /// What `$` stands for in later text.
    Alias {
        start: u32,
        length: u16,
    },
    Number(u8),
    Expression(u8),
    /// Unless the condition holds, the next `skip` steps are left out.
    IfEqual {
        number: u8,
        value: u8,
        skip: u8,
    },
    IfBound {
        buffer: u8,
        skip: u8,
    },
    Skip(u8),
}

pub struct Binding {
    pub number: u8,
    pub is_written: bool,
    /// If it is written, a bit for the number of each generated binding that goes into it. A shader's own always do.
    pub reads: u32,
}

impl Binding {
    /// Whether a failure of `other` spoils what is written here.
    pub fn depends_on(&self, other: &Self) -> bool {
        usize::from(other.number) < FIRST_GENERATED_BINDING || self.reads >> other.number & 1 == 1
    }
}

/// Text that is written at run time, and goes after a shader's own.
pub struct Generated<'a> {
    pub text: &'a str,
    pub words: Vec<u32>,
    pub bindings: &'a [Binding],
    pub buffers: Vec<Buffer>,
}

pub struct Shader {
    pub id: u32,
    pub text: &'static str,
    pub steps: &'static [Step],
    pub bindings: &'static [Binding],
}

/// `count` workgroups of `size` invocations.
#[derive(Clone, Copy)]
pub struct Grid {
    pub size: usize,
    pub count: usize,
}

pub struct Launch<'a> {
    pub shader: &'static Shader,
    /// The values of the variants.
    pub numbers: &'a [u32],
    pub expressions: &'a [&'static str],
    /// The vectors, then the single words.
    pub parameters: [&'a [u32]; 2],
    /// One for each of the shader's bindings.
    pub buffers: &'a [Option<&'a Buffer>],
    pub generated: Option<&'a Generated<'a>>,
    pub workgroups: usize,
}

impl Launch<'_> {
    /// What tells this variant from every other.
    pub fn key(&self) -> Vec<usize> {
        let bound = self.buffers.iter().fold(0, |bits, buffer| 2 * bits + usize::from(buffer.is_some()));
        let mut key = Vec::with_capacity(2 + self.numbers.len() + 2 * self.expressions.len());
        key.extend([self.shader.id as usize, bound]);
        self.numbers.iter().for_each(|&number| key.push(number as usize));
        self.expressions.iter().for_each(|text| key.extend([text.as_ptr().addr(), text.len()]));
        key.extend(
            self.generated_text()
                .as_bytes()
                .chunks(4)
                .map(|bytes| bytes.iter().fold(0, |word, &byte| word << 8 | usize::from(byte))),
        );
        key
    }

    fn generated_text(&self) -> &str {
        self.generated.map_or("", |generated| generated.text)
    }

    /// The bindings that this variant has, with their buffers.
    pub fn bound(&self) -> Vec<(&Binding, &Buffer)> {
        let own = self.shader.bindings.iter().zip(self.buffers);
        let mut bound = Vec::from_iter(own.filter_map(|(binding, buffer)| Some((binding, (*buffer)?))));
        self.generated.iter().for_each(|generated| bound.extend(generated.bindings.iter().zip(&generated.buffers)));
        bound
    }

    pub fn source(&self) -> String {
        let (mut source, mut alias, mut at) = (String::new(), "", 0);
        let text = |start: u32, length: u16| self.shader.text.get(start as usize..(start + u32::from(length)) as usize);
        while let Some(&step) = self.shader.steps.get(at) {
            at += 1;
            let mut skip_unless = |holds: bool, skip: u8| at += if holds { 0 } else { usize::from(skip) };
            match step {
                Step::Text { start, length } => {
                    for letter in text(start, length).unwrap_or_default().chars() {
                        if letter == '$' { source += alias } else { source.push(letter) }
                    }
                }
                Step::Alias { start, length } => alias = text(start, length).unwrap_or_default(),
                Step::Number(number) => _ = write!(source, "({})", self.numbers[usize::from(number)]),
                Step::Expression(number) => _ = write!(source, "({})", self.expressions[usize::from(number)]),
                Step::IfEqual { number, value, skip } => {
                    skip_unless(self.numbers[usize::from(number)] == value.into(), skip);
                }
                Step::IfBound { buffer, skip } => skip_unless(self.buffers[usize::from(buffer)].is_some(), skip),
                Step::Skip(skip) => skip_unless(false, skip),
            }
        }
        source + self.generated_text()
    }
}
