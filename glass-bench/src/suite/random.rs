//! Products and batches of random shapes and layouts, for which no kernel was tuned.

use std::collections::HashSet;

use super::{Case, Precision, Workload};
use crate::inputs::uniform;

const COUNT: usize = 300;
/// A Hopper GPU's rates, by which shapes are kept or refused.
const FLOPS: f64 = 50e12;
const BYTES: f64 = 3e12;
/// A launch adds 3 µs, so the shortest case takes about 5.
const SECONDS: std::ops::Range<f64> = 2e-6..1e-3;
const MOST_BYTES: usize = 600 << 20;
/// A longer list takes more time to build than to multiply.
const LONGEST_LIST: usize = 200_000;

/// Half are single products and half are batches, in both types. Sizes are log-uniform.
pub(super) fn cases(seed: u32) -> Vec<Case> {
    let mut draws = (0..).map(|index| f64::from(uniform(seed as usize, index)));
    let mut between = |least: usize, most: usize| {
        let ratio = (most + 1) as f64 / least as f64;
        ((least as f64 * ratio.powf(1.0 - draws.next().unwrap_or(1.0))) as usize).clamp(least, most)
    };
    let (mut names, mut seen) = (Vec::new(), HashSet::new());
    while names.len() < COUNT {
        // The layouts, types and forms come round in turn, so that each has its share.
        let at = names.len();
        let (precision, layout) = (Precision::ALL[at / 2 % 2], at / 4);
        let [a, b, c] = [1, 2, 4].map(|bit| if layout & bit == 0 { 'c' } else { 'r' });
        let name = if at % 2 == 0 {
            let [m, n, k] = [(); 3].map(|()| between(4, 16_384));
            format!("gemm/{precision}/{a}{b}/{m}x{n}x{k}")
        } else {
            let form = ["strided", "shared", "list"][layout % 3];
            let [m, n, k] = [(); 3].map(|()| between(2, 256));
            let count = between(
                2,
                if form == "list" {
                    LONGEST_LIST
                } else {
                    2_000_000
                },
            );
            format!("{form}/{precision}/{a}{b}{c}/{m}x{n}x{k}/{count}")
        };
        let suits = |workload: Workload| {
            let seconds = (workload.flops() / FLOPS).max(workload.traffic() / BYTES);
            SECONDS.contains(&seconds) && workload.footprint() <= MOST_BYTES
        };
        if Workload::parse(&name).is_some_and(suits) && seen.insert(name.clone()) {
            names.push(name);
        }
    }
    Case::all("random", names)
}
