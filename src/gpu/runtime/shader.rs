//! A shader as the build leaves it, and one dispatch of it.

use crate::kernel::Buffer;
use std::fmt::Write;

/// The size of a dispatch's parameters. It is also the alignment that WebGPU asks of them.
pub const PARAMETER_WORDS: usize = 64;

/// One step in putting a variant's text together. Numbers, expressions and buffers are those of the `Launch`.
#[derive(Clone, Copy)]
pub enum Step {
    Text {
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
        key
    }

    /// The bindings that this variant has, with their buffers.
    pub fn bound(&self) -> impl Iterator<Item = (&'static Binding, &Buffer)> {
        self.shader.bindings.iter().zip(self.buffers).filter_map(|(binding, buffer)| Some((binding, (*buffer)?)))
    }

    pub fn source(&self) -> String {
        let (mut source, mut at) = (String::new(), 0);
        while let Some(&step) = self.shader.steps.get(at) {
            at += 1;
            let mut skip_unless = |holds: bool, skip: u8| at += if holds { 0 } else { usize::from(skip) };
            match step {
                Step::Text { start, length } => {
                    source +=
                        self.shader.text.get(start as usize..(start + u32::from(length)) as usize).unwrap_or_default();
                }
                Step::Number(number) => _ = write!(source, "({})", self.numbers[usize::from(number)]),
                Step::Expression(number) => _ = write!(source, "({})", self.expressions[usize::from(number)]),
                Step::IfEqual { number, value, skip } => {
                    skip_unless(self.numbers[usize::from(number)] == value.into(), skip);
                }
                Step::IfBound { buffer, skip } => skip_unless(self.buffers[usize::from(buffer)].is_some(), skip),
                Step::Skip(skip) => skip_unless(false, skip),
            }
        }
        source
    }
}
