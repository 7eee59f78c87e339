//! One dispatch, described: its shader, its buffers and its parameters.
//!
//! A kernel names each buffer and parameter once, here, and their WGSL declarations are made from that. Variants are
//! constants put before the shader's text, and a choice of the pieces in `shaders/shared`.

use crate::dtype::DType;
use crate::kernel::Buffer;
use crate::named::Named;
use std::fmt::Write;

pub const WORKGROUP: usize = 64;
/// The size of a dispatch's parameters: eight vectors of four words, then single words.
pub const PARAMETER_WORDS: usize = 64;
const AXES_WORDS: usize = 32;

/// What tells one pipeline from another.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shader {
    declarations: String,
    fields: String,
    /// Each with the name that stands for its `$`.
    pieces: Vec<(&'static str, &'static str)>,
}

impl Shader {
    pub fn source(&self) -> String {
        let Self { declarations, fields, pieces } = self;
        let mut source = format!(
            "{declarations}struct Parameters{{axes:array<vec4u,8>,{fields}}}@group(0)@binding(0)var<uniform>p:Parameters;"
        );
        for (piece, name) in pieces {
            for character in piece.chars() {
                if character == '$' { source.push_str(name) } else { source.push(character) }
            }
        }
        source
    }
}

pub struct Binding {
    /// Absent where the variant never touches it.
    pub buffer: Option<Buffer>,
    pub is_written: bool,
}

pub struct Launch {
    pub shader: Shader,
    /// From binding 1 on.
    pub bindings: Vec<Binding>,
    pub parameters: [u32; PARAMETER_WORDS],
    pub workgroups: usize,
    used: usize,
    lanes: usize,
}

named! {
    /// How the bits of an element are widened.
    pub enum Kind {
        Plain = "PLAIN",
        Signed = "SIGNED",
        Float16 = "FLOAT16",
        Bfloat16 = "BFLOAT16",
    }
}

/// Four, if rows of `width` elements can be handled in fours, else one.
pub fn lanes_for(dtype: DType, width: usize) -> usize {
    if matches!(dtype.size(), 2 | 4) && width.is_multiple_of(4) { 4 } else { 1 }
}

impl Launch {
    /// Each invocation handles `lanes` elements, 1 or 4.
    pub fn new(kernel: &'static str, lanes: usize) -> Self {
        let parameters = [0; PARAMETER_WORDS];
        let mut launch = Self {
            shader: Shader::default(),
            bindings: Vec::new(),
            parameters,
            workgroups: 0,
            used: AXES_WORDS,
            lanes,
        };
        launch.piece(kernel).piece(if lanes == 4 { wgsl!("shared/lanes4") } else { wgsl!("shared/lanes1") });
        launch
            .piece(wgsl!("shared/dtype"))
            .names::<Kind>("KIND")
            .constant("LANES", lanes)
            .constant("WORKGROUP", WORKGROUP);
        launch
    }

    pub fn piece(&mut self, text: &'static str) -> &mut Self {
        self.template(text, "")
    }

    #[inline(never)]
    pub fn template(&mut self, text: &'static str, name: &'static str) -> &mut Self {
        self.shader.pieces.push((text, name));
        self
    }

    #[inline(never)]
    pub(super) fn declare(&mut self, text: std::fmt::Arguments) -> &mut Self {
        let _ = self.shader.declarations.write_fmt(text);
        self
    }

    #[inline(never)]
    pub fn constant(&mut self, name: &str, value: usize) -> &mut Self {
        self.declare(format_args!("const {name}={value}u;"))
    }

    #[inline(never)]
    pub fn flag(&mut self, name: &str, value: bool) -> &mut Self {
        self.declare(format_args!("const {name}={value};"))
    }

    /// Declares `PREFIX_name` for each variant.
    pub fn names<T: Named>(&mut self, prefix: &str) -> &mut Self {
        self.number(prefix, T::NAMES)
    }

    #[inline(never)]
    fn number(&mut self, prefix: &str, names: &[&str]) -> &mut Self {
        names
            .iter()
            .enumerate()
            .fold(self, |launch, (value, name)| launch.declare(format_args!("const {prefix}_{name}={value}u;")))
    }

    /// Declares the names of an enum, and `name` as one of them.
    pub fn choice<T: Named>(&mut self, name: &str, value: T) -> &mut Self {
        self.names::<T>(name).declare(format_args!("const {name}={name}_{};", value.name()))
    }

    /// Sets `p.name`, which does not make a new pipeline.
    #[inline(never)]
    pub fn parameter(&mut self, name: &str, value: usize) -> &mut Self {
        self.shader.fields.extend([name, ":u32,"]);
        self.parameters[self.used] = value as u32;
        self.used += 1;
        self
    }

    /// Sets words of `p.axes[k]`, from word `at` on.
    pub fn axis(&mut self, k: usize, at: usize, words: &[usize]) -> &mut Self {
        for (slot, &word) in self.parameters[..AXES_WORDS][4 * k + at..].iter_mut().zip(words) {
            *slot = word as u32;
        }
        self
    }

    #[inline(never)]
    pub fn bind(&mut self, name: &str, unit: &str, buffer: Option<&Buffer>, is_written: bool) -> &mut Self {
        self.bindings.push(Binding { buffer: buffer.cloned(), is_written });
        let (number, access) = (self.bindings.len(), if is_written { "read_write" } else { "read" });
        self.declare(format_args!("@group(0)@binding({number})var<storage,{access}>{name}:array<{unit}>;"))
    }

    /// An array of u32 to read.
    pub fn words(&mut self, name: &str, buffer: Option<&Buffer>) -> &mut Self {
        self.bind(name, "u32", buffer, false)
    }

    /// An array of u32 to write.
    pub fn words_out(&mut self, name: &str, buffer: &Buffer) -> &mut Self {
        self.bind(name, "u32", Some(buffer), true)
    }

    /// Declares how elements are stored. Gives the WGSL type of a unit, and the pieces that read and write them.
    fn format(&mut self, name: &str, dtype: DType, lanes: usize) -> [&'static str; 3] {
        let kind = match dtype {
            DType::Float16 => Kind::Float16,
            DType::Bfloat16 => Kind::Bfloat16,
            _ if dtype.is_signed_integer() => Kind::Signed,
            _ => Kind::Plain,
        };
        self.declare(format_args!("const {name}_KIND=KIND_{kind};const {name}_BITS={}u;", 8 * dtype.size()));
        match (dtype.size(), lanes) {
            (8, _) => ["vec2u", wgsl!("shared/read_pair"), wgsl!("shared/write_pair")],
            (4, _) => [if lanes == 4 { "vec4u" } else { "u32" }, wgsl!("shared/read_word"), wgsl!("shared/write_word")],
            (_, 4) => ["vec2u", wgsl!("shared/read_packed4"), wgsl!("shared/write_packed4")],
            _ => ["u32", wgsl!("shared/read_packed"), wgsl!("shared/write_packed")],
        }
    }

    /// Defines `read_name(i)`. With `lanes` of 1 in a kernel of 4, it repeats one element.
    #[inline(never)]
    pub fn read_as(&mut self, name: &'static str, buffer: Option<&Buffer>, dtype: DType, lanes: usize) -> &mut Self {
        let [unit, reader, _] = self.format(name, dtype, lanes);
        self.bind(name, unit, buffer, false).template(reader, name)
    }

    pub fn read(&mut self, name: &'static str, buffer: &Buffer, dtype: DType) -> &mut Self {
        self.read_as(name, Some(buffer), dtype, self.lanes)
    }

    /// Stores what the kernel's `compute` gives for these elements of `out`.
    pub fn write(&mut self, out: &Buffer, dtype: DType, elements: std::ops::Range<usize>) -> &mut Self {
        let [unit, _, writer] = self.format("out", dtype, self.lanes);
        let each = self.lanes.max(4 / dtype.size());
        let invocations = if elements.is_empty() { 0 } else { elements.end.div_ceil(each) - elements.start / each };
        let (first, count) = (elements.start / self.lanes, elements.len() / self.lanes);
        self.parameter("first", first).parameter("count", count);
        self.bind("out", unit, Some(out), true).piece(writer).run(invocations)
    }

    /// Calls the kernel's `run` this many times.
    pub fn run(&mut self, invocations: usize) -> &mut Self {
        self.workgroups = invocations.div_ceil(WORKGROUP);
        self.parameter("invocations", invocations).piece(wgsl!("shared/main"))
    }
}
