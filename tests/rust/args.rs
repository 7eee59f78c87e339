//! Arguments in the loose form that JavaScript has them in, and how each becomes a typed argument of the public API.

use std::cell::RefCell;
use strew::{Activation, ByType, DType, Engine, Graph, GraphInput, Input, Nodes, Number, Relation, Tensor};

#[derive(Clone)]
pub enum Arg {
    Absent,
    Flag(bool),
    Number(Number),
    Text(String),
    /// A typed array, and the dtype that it is to be read as.
    Slice(Slice, DType),
    List(Vec<Arg>),
    Object(Vec<(String, Arg)>),
    Tensor(Tensor),
    Graph(Graph),
}

/// Rust's types cannot express the argument, so a program that passed it would not compile.
#[derive(Debug)]
pub struct Untypable;

pub type Typed<T> = Result<T, Untypable>;

macro_rules! slices {
    ($($variant:ident($type:ty) for $dtypes:pat),+) => {
        #[derive(Clone)]
        pub enum Slice {
            $($variant(Vec<$type>)),+
        }

        impl Slice {
            pub fn new(dtype: DType, bytes: &[u8]) -> Self {
                use DType::*;
                match dtype {
                    $($dtypes => Self::$variant(bytes.chunks(size_of::<$type>()).map(bytemuck::pod_read_unaligned).collect()),)+
                    _ => panic!("no slice holds {dtype}"),
                }
            }

            fn input(&self) -> Input<'_> {
                match self {
                    $(Self::$variant(values) => values.into()),+
                }
            }
        }

        /// Waits for a tensor's values.
        pub async fn bytes_of(tensor: &Tensor) -> strew::Result<Vec<u8>> {
            use DType::*;
            match tensor.dtype() {
                $($dtypes => tensor.read::<$type>().await.map(|values| bytemuck::cast_slice(&values).into()),)+
                other => panic!("no slice holds {other}"),
            }
        }
    };
}

slices! {
    U8(u8) for Bool | Uint8,
    I8(i8) for Int8,
    U16(u16) for Uint16 | Float16 | Bfloat16,
    I16(i16) for Int16,
    U32(u32) for Uint32,
    I32(i32) for Int32,
    I64(i64) for Int64,
    F32(f32) for Float32 | Complex64,
    F64(f64) for Float64 | Complex128
}

pub fn read_bytes(tensor: &Tensor) -> strew::Result<Vec<u8>> {
    pollster::block_on(bytes_of(tensor))
}

pub fn number(value: usize) -> Arg {
    Arg::Number(Number::Float(value as f64))
}

pub fn text(value: impl ToString) -> Arg {
    Arg::Text(value.to_string())
}

pub fn dims(shape: &[usize]) -> Arg {
    Arg::List(shape.iter().copied().map(number).collect())
}

pub fn object(fields: impl IntoIterator<Item = (&'static str, Arg)>) -> Arg {
    Arg::Object(fields.into_iter().map(|(key, arg)| (key.into(), arg)).collect())
}

/// `{data, shape}`, with the data in a slice.
pub fn shaped(dtype: DType, shape: &[usize], bytes: &[u8]) -> Arg {
    object([("data", Arg::Slice(Slice::new(dtype, bytes), dtype)), ("shape", dims(shape))])
}

impl Arg {
    pub fn field(&self, key: &str) -> &Arg {
        let Self::Object(fields) = self else { return &Self::Absent };
        fields.iter().find(|(known, _)| known == key).map_or(&Self::Absent, |(_, arg)| arg)
    }

    /// `None` if the argument is absent.
    pub fn optional<'a, T>(&'a self, read: impl FnOnce(&'a Self) -> Typed<T>) -> Typed<Option<T>> {
        if let Self::Absent = self { Ok(None) } else { read(self).map(Some) }
    }

    pub fn flag(&self) -> Typed<bool> {
        if let Self::Flag(flag) = self { Ok(*flag) } else { Err(Untypable) }
    }

    pub fn number(&self) -> Typed<Number> {
        if let Self::Number(number) = self { Ok(*number) } else { Err(Untypable) }
    }

    pub fn float(&self) -> Typed<f64> {
        self.number().map(crate::array::float)
    }

    pub fn integer(&self) -> Typed<i64> {
        self.float().ok().filter(|value| value.fract() == 0.0).map(|value| value as i64).ok_or(Untypable)
    }

    pub fn size(&self) -> Typed<usize> {
        self.integer()?.try_into().map_err(|_| Untypable)
    }

    pub fn text(&self) -> Typed<&str> {
        if let Self::Text(text) = self { Ok(text) } else { Err(Untypable) }
    }

    pub fn choice<T>(&self, from_name: fn(&str) -> Option<T>) -> Typed<T> {
        from_name(self.text()?).ok_or(Untypable)
    }

    pub fn each<'a, T>(&'a self, read: impl Fn(&'a Self) -> Typed<T>) -> Typed<Vec<T>> {
        if let Self::List(items) = self { items.iter().map(read).collect() } else { Err(Untypable) }
    }

    pub fn shape(&self) -> Typed<Vec<usize>> {
        self.each(Self::size)
    }

    /// The shape and the values of plain numbers, nested or not.
    fn numbers(&self) -> Typed<(Vec<usize>, Vec<Number>)> {
        let Self::List(_) = self else { return Ok((Vec::new(), vec![self.number()?])) };
        let rows = self.each(Self::numbers)?;
        let row = rows.first().map_or(Vec::new(), |(shape, _)| shape.clone());
        if rows.iter().any(|(shape, _)| *shape != row) {
            return Err(Untypable);
        }
        Ok(([vec![rows.len()], row].concat(), rows.into_iter().flat_map(|(_, values)| values).collect()))
    }

    pub fn input(&self) -> Typed<Input<'_>> {
        match self {
            Self::Absent => Ok(Input::none()),
            Self::Tensor(tensor) => Ok(tensor.into()),
            Self::Slice(slice, dtype) => Ok(slice.input().dtype(*dtype)),
            Self::Object(_) => {
                let mut input = self.field("data").input()?;
                for key in ["dims", "shape"] {
                    input =
                        self.field(key).optional(Self::shape)?.iter().fold(input, |input, shape| input.shape(shape));
                }
                for key in ["type", "dtype"] {
                    let dtype = self.field(key).optional(|name| name.choice(DType::from_name))?;
                    input = dtype.into_iter().fold(input, Input::dtype);
                }
                Ok(input)
            }
            _ => self.numbers().map(|(shape, values)| Input::numbers(values).shape(&shape)),
        }
    }

    pub fn graph(&self) -> Typed<GraphInput<'_>> {
        if let Self::Graph(graph) = self {
            return Ok(graph.into());
        }
        let sizes = ["numNodes", "numSrc", "numDst"].map(|key| self.field(key).optional(Self::size));
        let nodes = match sizes {
            [Ok(Some(nodes)), Ok(None), Ok(None)] => Nodes::Shared(nodes),
            [Ok(None), Ok(Some(sources)), Ok(Some(destinations))] => Nodes::Bipartite(sources, destinations),
            _ => return Err(Untypable),
        };
        let graph = match ["src", "dst", "edgeIndex", "neighbors"].map(|key| self.field(key)) {
            [src, dst, Self::Absent, Self::Absent] => GraphInput::new(src.input()?, dst.input()?, nodes),
            [Self::Absent, Self::Absent, stacked, Self::Absent] => GraphInput::edge_index(stacked.input()?, nodes),
            [Self::Absent, Self::Absent, Self::Absent, table] => GraphInput::neighbors(table.input()?, nodes),
            _ => return Err(Untypable),
        };
        let bounds = self.field("bounds").optional(|bounds| bounds.choice(strew::Bounds::from_name))?;
        Ok(graph.bounds(bounds.unwrap_or(strew::Bounds::Error)))
    }

    pub fn relations(&self) -> Typed<Vec<Relation<'_>>> {
        self.each(|item| {
            let (src_type, dst_type) = (item.field("srcType").text()?, item.field("dstType").text()?);
            Ok(Relation::new(item.field("graph").graph()?, src_type, dst_type).edge(item.field("edge").input()?))
        })
    }

    pub fn by_type<'a, T>(&'a self, read: impl Fn(&'a Self) -> Typed<T>) -> Typed<ByType<T>> {
        let Self::Object(fields) = self else { return Err(Untypable) };
        fields.iter().try_fold(ByType::default(), |found, (kind, arg)| Ok(found.with(kind, read(arg)?)))
    }

    /// With a handle in place of each graph and each array that has a dtype.
    pub fn resident(&self, engine: &Engine) -> strew::Result<Self> {
        let is_array = matches!(self, Self::Slice(..)) || matches!(self.field("data"), Self::Slice(..));
        Ok(match (self, self.graph(), is_array.then(|| self.input())) {
            (_, Ok(graph), _) => Self::Graph(engine.upload_graph(graph)?),
            (_, _, Some(Ok(input))) => Self::Tensor(engine.upload(input)?),
            (Self::List(items), ..) => {
                Self::List(items.iter().map(|item| item.resident(engine)).collect::<Result<_, _>>()?)
            }
            (Self::Object(fields), ..) => {
                let fields = fields.iter().map(|(key, arg)| Ok((key.clone(), arg.resident(engine)?)));
                Self::Object(fields.collect::<strew::Result<_>>()?)
            }
            _ => self.clone(),
        })
    }
}

/// An options object, which knows the fields that have been asked for.
pub struct Options<'a> {
    given: &'a Arg,
    asked: RefCell<Vec<&'static str>>,
}

/// For each option, a method of the builders' name that gives the builders' argument.
macro_rules! readers {
    ($($name:ident $key:literal: $type:ty = $read:expr;)+) => {$(
        pub fn $name(&self) -> Typed<Option<$type>> {
            self.take($key).optional($read)
        }
    )+};
}

impl<'a> Options<'a> {
    pub fn new(given: &'a Arg) -> Self {
        Self { given, asked: RefCell::default() }
    }

    pub fn take(&self, key: &'static str) -> &'a Arg {
        self.asked.borrow_mut().push(key);
        self.given.field(key)
    }

    /// A builder has no method for an option that nobody asked for.
    pub fn finish(&self) -> Typed<()> {
        let is_known = |(key, arg): &(String, Arg)| matches!(arg, Arg::Absent) || self.asked.borrow().contains(&&**key);
        match self.given {
            Arg::Absent => Ok(()),
            Arg::Object(fields) if fields.iter().all(is_known) => Ok(()),
            _ => Err(Untypable),
        }
    }

    pub fn activation(&self) -> Typed<Option<Activation>> {
        match self.take("activation").optional(|name| name.choice(Activation::from_name))? {
            Some(Activation::LeakyRelu(default)) => {
                let slope = self.take("slope").optional(Arg::float)?;
                Ok(Some(Activation::LeakyRelu(slope.map_or(default, |slope| slope as f32))))
            }
            other => Ok(other),
        }
    }

    readers! {
        axis "axis": i64 = Arg::integer;
        base "base": Input<'a> = Arg::input;
        batch_dims "batchDims": usize = Arg::size;
        bias "bias": Input<'a> = Arg::input;
        bounds "bounds": strew::Bounds = |name| name.choice(strew::Bounds::from_name);
        combine "combine": strew::Combine = |name| name.choice(strew::Combine::from_name);
        correction "correction": f64 = Arg::float;
        dtype "dtype": DType = |name| name.choice(DType::from_name);
        edge "edge": Input<'a> = Arg::input;
        fill "fill": Number = Arg::number;
        include_self "includeSelf": bool = Arg::flag;
        log "log": bool = Arg::flag;
        nan "nan": strew::Nan = |name| name.choice(strew::Nan::from_name);
        reduce "reduce": strew::Reduce = |name| name.choice(strew::Reduce::from_name);
        size "size": usize = Arg::size;
        batch "batch": Input<'a> = Arg::input;
        by "by": Input<'a> = Arg::input;
        descending "descending": bool = Arg::flag;
        exclusive "exclusive": bool = Arg::flag;
        largest "largest": bool = Arg::flag;
        offsets "offsets": Input<'a> = Arg::input;
        queries "queries": Input<'a> = Arg::input;
        query_batch "queryBatch": Input<'a> = Arg::input;
        radius "radius": f64 = Arg::float;
        end "end": i64 = Arg::integer;
        eps "eps": f64 = Arg::float;
        keep_dims "keepDims": bool = Arg::flag;
        start "start": i64 = Arg::integer;
        step "step": i64 = Arg::integer;
        transpose_a "transposeA": bool = Arg::flag;
        transpose_b "transposeB": bool = Arg::flag;
        weight "weight": Input<'a> = Arg::input;
        min "min": Input<'a> = Arg::input;
        max "max": Input<'a> = Arg::input;
        side "side": strew::Side = |name| name.choice(strew::Side::from_name);
        weights "weights": Input<'a> = Arg::input;
        p "p": i64 = Arg::integer;
        parts "parts": usize = Arg::size;
    }
}
