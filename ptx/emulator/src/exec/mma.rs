//! A warp's matrix product, with one accumulator and one fused multiply-add for each term of each element.

use super::interpreter::Interpreter;
use crate::lanes::{Lanes, Mask, WARP_SIZE};
use crate::program::{Instruction, Mma};

impl Interpreter<'_, '_> {
    /// Lane `4 * g + t` holds `A[g][t]`, `B[t][g]`, `C[g][2 * t]` and `C[g][2 * t + 1]`. Its further
    /// registers repeat that for each 8 rows and, outside those, each 4 of depth.
    pub fn multiply(&mut self, instruction: &Instruction, mma: &Mma) {
        // Places in `work`: two columns of B, a column of A, and the sums.
        const A: usize = 2;
        const SUMS: usize = 3;
        let registers = &mut self.warp.registers;
        let [a_count, b_count, _] = mma.fragments();
        let (a, rest) = instruction.inputs[1..].split_at(a_count);
        let (b, c) = rest.split_at(b_count);
        let mut work: [Lanes; SUMS + 4] = [[0; WARP_SIZE]; SUMS + 4];
        for (sum, &c) in work[SUMS..].iter_mut().zip(c) {
            *sum = registers[c];
        }
        let depth = 4 * mma.steps;
        for term in 0..depth {
            let k = match self.launch.job.reorders_mma {
                true => depth - 1 - term,
                false => term,
            };
            let b = &registers[b[k / 4]];
            for (column, values) in work[..A].iter_mut().enumerate() {
                *values = std::array::from_fn(|lane| b[4 * (2 * (lane % 4) + column) + k % 4]);
            }
            for group in 0..mma.row_groups {
                let a = &registers[a[k / 4 * mma.row_groups + group]];
                work[A] = std::array::from_fn(|lane| a[lane / 4 * 4 + k % 4]);
                for column in 0..2 {
                    let sum = SUMS + 2 * group + column;
                    (mma.multiply_add).apply(&mut work, sum, &[A, column, sum], Mask::MAX);
                }
            }
        }
        for (&output, sum) in instruction.outputs.iter().zip(&work[SUMS..]) {
            registers[output] = *sum;
        }
        let per_lane = (c.len() * depth) as u64;
        self.launch.counts.fma_instructions += per_lane;
        self.launch.counts.fma_lanes += per_lane * WARP_SIZE as u64;
    }
}
