//! The cases in `tests/conformance/cases`, through the public API of any engine.

use crate::args::{Arg, Slice, number, read_bytes, shaped};
use crate::array::{Array, float};
use crate::dispatch::{Parts, dispatch};
use base64::Engine as _;
use serde_json::Value;
use std::path::Path;
use strew::{DType, Engine, Number};

/// Runs every case with host inputs, and again with resident ones. `is_gpu` allows what the contract allows a GPU.
pub fn check_every_case(engine: &Engine, is_gpu: bool) {
    let files = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/conformance/cases")).unwrap();
    let parse = |path| serde_json::from_slice::<Vec<Value>>(&std::fs::read(path).unwrap()).unwrap();
    let cases: Vec<_> = files.flat_map(|file| parse(file.unwrap().path())).collect();
    let (mut failures, mut untypable) = (Vec::new(), 0);
    for case in &cases {
        match check_case(engine, is_gpu, case) {
            Ok(ran) => untypable += usize::from(!ran),
            Err(why) => failures.push(format!("{}: {why}", case["name"])),
        }
    }
    let unchecked = cases.iter().filter(|case| is_gpu && case["wasmOnly"] == "special").count();
    println!("{} cases. Rust's types refuse {untypable}, and {unchecked} ran with their values unchecked", cases.len());
    assert!(failures.is_empty(), "{} cases failed:\n{}", failures.len(), failures[..failures.len().min(30)].join("\n"));
    assert!(untypable < cases.len() / 20);
    pollster::block_on(engine.sync()).unwrap();
    assert_eq!(engine.memory().bytes, 0);
}

/// Gives whether the case could be run. Only one that expects an error may be impossible to write.
fn check_case(engine: &Engine, is_gpu: bool, case: &Value) -> Result<bool, String> {
    let op = case["op"].as_str().unwrap();
    let Arg::List(host) = decode(&case["args"]) else { panic!("args is not a list") };
    let is_refused = is_gpu && (case["wasmOnly"] == "float64" || case["wasmOnly"] == "int64");
    let code = if is_refused { Some("UNSUPPORTED_DTYPE") } else { case["error"].as_str() };
    let Ok(outcome) = dispatch(engine, op, &host) else {
        return code.map(|_| false).ok_or("a valid call cannot be written in Rust".into());
    };
    // With host inputs an error comes from the call. With resident ones, a GPU may find it later.
    let resident = || {
        let args = with_size(op, host.clone()).iter().map(|arg| arg.resident(engine)).collect::<Result<Vec<_>, _>>()?;
        let outcome = dispatch(engine, op, &args).expect("only the inputs have changed");
        pollster::block_on(engine.sync()).and(outcome)
    };
    for (inputs, outcome) in [("host", outcome), ("resident", resident())] {
        let verdict = match (outcome, code) {
            (Ok(parts), None) => check_parts(&parts, case, is_gpu),
            (Ok(_), Some(code)) => Err(format!("expected {code}, but the call succeeded")),
            (Err(error), Some(code)) if error.code().to_string() == code => Ok(()),
            (Err(error), _) => Err(format!("{}: {error}", error.code())),
        };
        verdict.map_err(|why| format!("with {inputs} inputs, {why}"))?;
    }
    Ok(true)
}

/// Spells out the `size` that a host index implies.
fn with_size(op: &str, mut args: Vec<Arg>) -> Vec<Arg> {
    // The options follow the index.
    let at = match op {
        "bincount" | "groupBy" => 0,
        "scatter" | "scatterArg" | "scatterElements" | "scatterSoftmax" | "scatterTopK" | "scatterQuantile"
        | "segmentExpand" => 1,
        _ => return args,
    };
    args.resize(args.len().max(at + 2), Arg::Absent);
    let is_absent = |key| matches!(args[at + 1].field(key), Arg::Absent);
    if !is_absent("size") || !is_absent("base") {
        return args;
    }
    let Ok(index) = Engine::cpu().index(args[at].input().unwrap()) else { return args };
    let entries = Array::from_bytes(index.dtype(), index.shape(), &read_bytes(&index).unwrap()).values;
    let mut entries = entries.into_iter().map(|entry| float(entry) as i64);
    let size =
        if op == "segmentExpand" { entries.next_back() } else { entries.max().map(|most| most.saturating_add(1)) };
    let mut fields = if let Arg::Object(fields) = &args[at + 1] { fields.clone() } else { Vec::new() };
    fields.insert(0, ("size".into(), number(size.unwrap_or(0).max(0) as usize)));
    args[at + 1] = Arg::Object(fields);
    args
}

fn check_parts(parts: &Parts, case: &Value, is_gpu: bool) -> Result<(), String> {
    let expected = leaves(&case["expect"], "");
    if parts.len() != expected.len() {
        return Err(format!("the result has {} arrays, expected {}", parts.len(), expected.len()));
    }
    let kind = &case["compare"]["kind"];
    let is_exact = kind == "exact" || kind == "exactOnWasm" && !is_gpu;
    let tolerances = if is_exact { Vec::new() } else { leaves(&case["compare"]["tolerance"], "") };
    for (path, want) in expected {
        let (_, got) = parts.iter().find(|(known, _)| *known == path).ok_or(format!("there is no result{path}"))?;
        let (dtype, shape, bytes) = array_of(want);
        if (got.dtype(), got.shape()) != (dtype, &shape) {
            return Err(format!("result{path} is {got:?}, expected {dtype} {shape:?}"));
        }
        let got = values(dtype, &read_bytes(got).map_err(|error| error.to_string())?);
        if is_gpu && case["wasmOnly"] == "special" {
            continue;
        }
        let slack = tolerances.iter().find(|(known, _)| *known == path).map(|(_, slack)| array_of(slack));
        let slack = slack.map(|(dtype, _, bytes)| values(dtype, &bytes));
        for (at, (got, want)) in got.into_iter().zip(values(dtype, &bytes)).enumerate() {
            let is_same = match (got, want) {
                (Number::Float(a), Number::Float(b)) => a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan(),
                _ => got == want,
            };
            if !is_same && !slack.as_ref().is_some_and(|slack| (float(got) - float(want)).abs() <= float(slack[at])) {
                return Err(format!("result{path}[{at}] is {got}, expected {want}"));
            }
        }
    }
    Ok(())
}

/// A complex element counts as two floats.
fn values(dtype: DType, bytes: &[u8]) -> Vec<Number> {
    let real = match dtype {
        DType::Complex64 => DType::Float32,
        DType::Complex128 => DType::Float64,
        real => real,
    };
    Array::from_bytes(real, &[], bytes).values
}

/// The arrays in a result, each with its path.
fn leaves<'a>(node: &'a Value, path: &str) -> Vec<(String, &'a Value)> {
    match node {
        Value::Object(fields) if fields.contains_key("base64") => vec![(path.into(), node)],
        Value::Object(fields) => fields.iter().flat_map(|(key, item)| leaves(item, &format!("{path}.{key}"))).collect(),
        Value::Array(items) => (0..).zip(items).flat_map(|(at, item)| leaves(item, &format!("{path}.{at}"))).collect(),
        _ => Vec::new(),
    }
}

fn bytes_of(node: &Value) -> Vec<u8> {
    base64::engine::general_purpose::STANDARD.decode(node["base64"].as_str().unwrap()).unwrap()
}

fn array_of(node: &Value) -> (DType, Vec<usize>, Vec<u8>) {
    (
        DType::from_name(node["dtype"].as_str().unwrap()).unwrap(),
        decode(&node["shape"]).shape().unwrap(),
        bytes_of(node),
    )
}

fn decode(node: &Value) -> Arg {
    let text = |key: &str| node.get(key).and_then(Value::as_str);
    match node {
        Value::Null => Arg::Absent,
        Value::Bool(flag) => Arg::Flag(*flag),
        Value::Number(number) => Arg::Number(Number::Float(number.as_f64().unwrap())),
        Value::String(text) => Arg::Text(text.clone()),
        Value::Array(items) => Arg::List(items.iter().map(decode).collect()),
        Value::Object(fields) => match (text("class"), text("base64"), text("number"), text("bigint")) {
            (Some(class), ..) => {
                let name = class.replace("Big", "").replace("Clamped", "").replace("Array", "").to_lowercase();
                DType::from_name(&name)
                    .map_or(Arg::Text(name), |dtype| Arg::Slice(Slice::new(dtype, &bytes_of(node)), dtype))
            }
            (_, Some(_), ..) => {
                let (dtype, shape, bytes) = array_of(node);
                shaped(dtype, &shape, &bytes)
            }
            (.., Some(number), _) => Arg::Number(Number::Float(number.parse().unwrap())),
            (.., Some(bigint)) => {
                bigint.parse().map_or(Arg::Text(bigint.into()), |value| Arg::Number(Number::Integer(value)))
            }
            _ if fields.contains_key("undefined") => Arg::Absent,
            _ => Arg::Object(fields.iter().map(|(key, item)| (key.clone(), decode(item))).collect()),
        },
    }
}

#[test]
fn every_case_passes_on_the_cpu() {
    check_every_case(&Engine::cpu(), false);
}
