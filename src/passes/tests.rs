//! Each test records a few ops on a graph of 3 nodes and 8 edges, and reads the plan that is made of them.

use crate::{Engine, Reduce, ReduceOptions, Result, ScatterOptions, Tensor};

struct Given {
    engine: Engine,
    src: Tensor,
    dst: Tensor,
    /// `[3, 16]`
    x: Tensor,
}

impl Given {
    fn array(&self, shape: &[usize]) -> Result<Tensor> {
        self.engine.tensor(&vec![1f32; shape.iter().product()], shape)
    }

    fn at(&self, index: &Tensor) -> Result<Tensor> {
        self.engine.gather(&self.x, index, Default::default())
    }

    fn linear(&self, rows: &Tensor) -> Result<Tensor> {
        self.engine.linear(rows, &self.array(&[16, rows.shape()[1]])?, Default::default())
    }

    fn reduce(&self, rows: &Tensor, reduce: Reduce) -> Result<Tensor> {
        self.engine.scatter(rows, &self.dst, ScatterOptions::default().size(3).reduce(reduce))
    }
}

/// The lines of the printed plan, without the numbers and dtypes of values.
fn plan_of(body: impl Fn(&Given) -> Result<Tensor>) -> Vec<String> {
    let engine = Engine::cpu();
    let [src, dst] = [[0, 1, 2, 0, 1, 2, 0, 1], [0, 0, 0, 1, 1, 1, 2, 2]].map(|ends| engine.upload(&ends).unwrap());
    let given = Given { x: engine.tensor(&[1f32; 48], &[3, 16]).unwrap(), engine, src, dst };
    let mut program = given.engine.scope(|| Ok(body(&given)?.recorded())).unwrap();
    super::plan(&mut program);
    let short = |line: &str| {
        let (results, call) = line.split_once(" = ")?;
        let call = call.split(" %").next()?.trim_end_matches(" by");
        Some(format!("{call} {}", &results[results.find('[')?..]))
    };
    program.to_string().lines().filter_map(short).collect()
}

#[test]
fn a_chain_along_rows_is_one_region() {
    let plan = plan_of(|g| g.x.div(&g.x.mul(&g.x)?.sum(ReduceOptions::default().axis(1).keep_dims(true))?.sqrt()?));
    assert_eq!(plan, ["fused(mul sum sqrt div) [3, 16]"]);
}

#[test]
fn a_product_of_gathered_rows_moves_to_the_nodes_and_the_rest_is_an_aggregate() {
    let plan = plan_of(|g| g.reduce(&g.linear(&g.at(&g.src)?)?.relu()?, Reduce::Max));
    assert_eq!(plan, ["product(a·bᵀ)+relu [3, 16]", "aggregate(max, mul) [3, 16]"]);
}

#[test]
fn a_few_rows_of_a_table_do_not_cost_the_table() {
    let plan = plan_of(|g| g.linear(&g.engine.gather(&g.array(&[100, 16])?, &g.src, Default::default())?));
    assert_eq!(plan, ["gather [1, 8, 16]", "product(a·bᵀ) [8, 16]"]);
}

#[test]
fn a_product_splits_over_a_concatenation_but_not_over_a_difference() {
    let plan = plan_of(|g| {
        let parts = [g.at(&g.dst)?, g.at(&g.src)?.sub(&g.at(&g.dst)?)?];
        let pairs = g.engine.concat(&parts, crate::ConcatOptions::default().axis(1))?;
        g.reduce(&g.linear(&pairs)?, Reduce::Max)
    });
    let region = "fused(linear concat gather sub scatter) [1, 3, 16]";
    assert_eq!(plan, ["slice(0::1) [16, 16, 1]", "product(a·bᵀ) [3, 16]", "slice(16::1) [16, 16, 1]", region]);
}

#[test]
fn a_product_moves_past_a_sum() {
    let plan = plan_of(|g| g.reduce(&g.linear(&g.at(&g.src)?.mul(&g.at(&g.dst)?)?)?, Reduce::Sum));
    assert_eq!(plan, ["fused(gather mul scatter linear) [1, 3, 16]", "product(a·bᵀ) [3, 16]"]);
}

#[test]
fn a_softmax_of_wide_rows_and_its_gradient_store_no_edges() {
    let plan = plan_of(|g| {
        let loss = |x: &[Tensor]| {
            let [sent, own] = [&g.src, &g.dst].map(|end| g.engine.gather(&x[0], end, Default::default()));
            let messages = g.linear(&sent?.mul(&own?)?)?;
            let weights =
                g.engine.scatter_softmax(&messages, &g.dst, crate::ScatterSoftmaxOptions::default().size(3))?;
            g.reduce(&weights.mul(&messages)?, Reduce::Sum)?.sum(Default::default())
        };
        Ok(g.engine.grad([&g.x], loss)?.grads.remove(0))
    });
    assert!(plan.iter().all(|line| !line.contains("8, 16")), "{plan:#?}");
}

#[test]
fn a_long_chain_is_cut_into_regions() {
    let plan = plan_of(|g| (0..1000).try_fold(g.x.clone(), |x, _| x.sin()));
    assert_eq!(plan, ["fused(sin) [3, 16]"; 5]);
}
