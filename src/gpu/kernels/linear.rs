//! `shaders/linear.wgsl` and `shaders/linear_sums.wgsl`

use super::Gpu;
use super::launch::{LONGEST_SUM, WORKGROUP, activating, lanes_for, walking};
use crate::dtype::DType::Float32;
use crate::error::Result;
use crate::gpu::runtime::{Grid, MOST_COST};
use crate::gpu::shaders;
use crate::kernel::{Backend, Buffer, Lines, Product};

/// The shape of a tile: its invocations, how many lie across, and whether each has a second row and a second column of
/// blocks.
#[derive(Clone, Copy)]
struct Tile {
    invocations: usize,
    across: usize,
    is_tall: bool,
    is_wide: bool,
}

impl Tile {
    const fn new(invocations: usize, across: usize, is_tall: bool, is_wide: bool) -> Self {
        Self { invocations, across, is_tall, is_wide }
    }

    fn rows(self) -> usize {
        self.invocations / self.across * if self.is_tall { 8 } else { 4 }
    }

    fn columns(self) -> usize {
        self.across * if self.is_wide { 8 } else { 4 }
    }
}

/// Tiles of 128 rows, and 8, 16, 32, 64 or 128 columns. The narrowest that covers the output wastes least.
const TILES: [Tile; 5] = [
    Tile::new(64, 2, false, false),
    Tile::new(128, 4, false, false),
    Tile::new(128, 8, true, false),
    Tile::new(128, 8, true, true),
    Tile::new(256, 16, true, true),
];
/// 64 × 64, for outputs that have few of the large tiles.
const SMALL_TILE: Tile = Tile::new(256, 16, false, false);
/// About how many workgroups keep a large GPU busy.
const BUSY: usize = 256;
/// The fewest inputs that repay a stretch of their own.
const SHORTEST_STRETCH: usize = 64;
/// A job with at most this many products, and this many for each result, ends sooner without tiles.
const FEW_PRODUCTS: usize = 1 << 21;
const FEW_INPUTS: usize = 128;
/// So does one whose matrices have so few results that a tile would be mostly empty, unless their sums are long.
const FEW_RESULTS: usize = 256;
/// `DEPTH` in the shader.
const DEPTH: usize = 16;

impl Gpu {
    pub(super) fn multiply_rows(&self, job: &Product) -> Result<Buffer> {
        let Product { a, b, depth: inputs, batches, epilogue } = *job;
        let (x, weight, rows, outputs, bias) = (a.values, b.values, a.count, b.count, epilogue.bias);
        let (count, pairs, activation) = (job.count(), batches.count(), activating(epilogue.activation));
        let cost = count as u64 * inputs as u64;
        let is_small = inputs <= FEW_INPUTS && count.saturating_mul(inputs) <= FEW_PRODUCTS
            || rows * outputs <= FEW_RESULTS
                && inputs <= FEW_INPUTS.max(count.min(LONGEST_SUM) / 4)
                && cost <= MOST_COST;
        let lanes = if is_small { 1 } else { lanes_for(Float32, outputs) };
        let out = self.output(Float32, count, lanes)?.spread(WORKGROUP, 1);
        let ([x_line, x_step], [weight_line, weight_step]) = (a.strides(inputs), b.strides(inputs));
        let mut results = *batches;
        results.push(rows, [x_line, 0, 0]);
        results.push(outputs, [0, weight_line, 0]);
        let sum = |x, weight, terms| {
            let (map, width, axes) = (out.map, outputs / lanes, walking(&results, 1, [1; 3]));
            shaders::LinearSums {
                lanes,
                map,
                axes,
                activation,
                terms,
                width,
                x_step,
                weight_step,
                x,
                weight,
                bias,
                out: &out.buffer,
            }
            .launch(&self.driver, out.grid);
        };
        if is_small {
            sum(x, Some(weight), inputs);
            self.driver.charge(cost);
            return Ok(out.buffer);
        }

        let tiles_of = |tile: Tile| rows.div_ceil(tile.rows()) * outputs.div_ceil(tile.columns());
        let mut tile = TILES.into_iter().find(|tile| tile.columns() >= outputs).unwrap_or(TILES[TILES.len() - 1]);
        if tile.is_wide && pairs * tiles_of(tile) < BUSY {
            tile = SMALL_TILE;
        }
        let tiles = tiles_of(tile);
        let room = self.max_bytes() / (4 * count).max(1);
        let wanted = (BUSY / (pairs * tiles).max(1)).min(inputs / SHORTEST_STRETCH).min(room).max(1);
        // A stretch is longer than usual if the parts would not fit. The sizes of x and weight keep that under 41,000.
        let longest = LONGEST_SUM.max(inputs.div_ceil(room.max(1)));
        let stretch = inputs.div_ceil(wanted).clamp(1, longest).next_multiple_of(DEPTH);
        let stretches = inputs.div_ceil(stretch).max(1);

        let parts = (stretches > 1).then(|| self.allocate(stretches, 4 * count)).transpose()?;
        let reading = |Lines { count, is_turned, .. }| shaders::FourRows {
            turned: is_turned,
            in_fours: if is_turned { count } else { inputs }.is_multiple_of(4),
        };
        let tile_cost = (tile.rows() * tile.columns()) as u64 * stretch as u64;
        self.driver.in_runs(tiles * pairs * stretches, tile_cost, &|run| {
            shaders::Linear {
                lanes,
                activation: if parts.is_some() { activating(None) } else { activation },
                across: tile.across,
                tall: tile.is_tall,
                wide: tile.is_wide,
                four_rows_x: reading(a),
                four_rows_weight: reading(b),
                axes: walking(batches, 1, [1; 3]),
                pairs,
                rows,
                inputs,
                outputs,
                tiles_across: outputs.div_ceil(tile.columns()),
                tiles,
                stretch,
                first_tile: run.start,
                end_tile: run.end,
                x,
                weight,
                bias: bias.filter(|_| parts.is_none()),
                out: parts.as_ref().unwrap_or(&out.buffer),
            }
            .launch(&self.driver, Grid { size: tile.invocations, count: run.len() });
        });
        if let Some(parts) = &parts {
            sum(parts, None, stretches);
        }
        Ok(out.buffer)
    }
}
