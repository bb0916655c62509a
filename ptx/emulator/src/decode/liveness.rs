//! Packs a kernel's virtual registers, of which compilers use thousands, into as few as stay
//! in the CPU's cache.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::flow::Flow;
use crate::lanes::Register;
use crate::program::{Instruction, Preset};
use crate::syntax::Type;

pub(super) struct Usage {
    pub registers: usize,
    /// The most 32-bit values that are live at once.
    pub pressure: u32,
}

/// Renumbers the registers in `code` and `presets`.
pub(super) fn pack(
    flow: &Flow,
    code: &mut [Instruction],
    types: &[Type],
    presets: &mut [(Register, Preset)],
) -> Usage {
    let mut is_preset = vec![false; types.len()];
    presets
        .iter()
        .for_each(|&(register, _)| is_preset[register] = true);
    let spans = live_spans(flow, code, &is_preset);
    let mut packed = vec![0; types.len()];
    for (number, (register, _)) in presets.iter_mut().enumerate() {
        packed[*register] = number;
        *register = number;
    }
    let mut by_start: Vec<_> = (spans.into_iter().enumerate())
        .filter_map(|(register, span)| Some((span?, register)))
        .collect();
    by_start.sort_unstable();

    let mut usage = Usage {
        registers: presets.len(),
        pressure: 0,
    };
    let words = |register: Register| (types[register].bits + 16) / 32;
    let (mut live, mut free, mut pressure) = (BinaryHeap::new(), Vec::new(), 0);
    for ((start, end), register) in by_start {
        while let Some(&Reverse((_, dead))) = live.peek().filter(|Reverse((end, _))| *end < start) {
            live.pop();
            free.push(packed[dead]);
            pressure -= words(dead);
        }
        packed[register] = free.pop().unwrap_or(usage.registers);
        usage.registers = usage.registers.max(packed[register] + 1);
        pressure += words(register);
        usage.pressure = usage.pressure.max(pressure);
        live.push(Reverse((end, register)));
    }
    for instruction in code {
        let guard = instruction.guard.as_mut().map(|(register, _)| register);
        for register in (instruction
            .inputs
            .iter_mut()
            .chain(&mut instruction.outputs))
        .chain(guard)
        {
            *register = packed[*register];
        }
    }
    usage
}

/// For each register in use, bar the presets, the first and last place in the code where it may be live.
fn live_spans(
    flow: &Flow,
    code: &[Instruction],
    is_preset: &[bool],
) -> Vec<Option<(usize, usize)>> {
    let count = is_preset.len();
    let mut spans = vec![None; count];
    let mut include = |register: Register, pc: usize| {
        let (start, end) = spans[register].unwrap_or((pc, pc));
        spans[register] = Some((start.min(pc), end.max(pc)));
    };
    // Pairs of a register and a block: that overwrites it, and that needs its value on entry.
    let (mut overwritten, mut needed) = (Vec::new(), Vec::new());
    let mut last_overwritten_in = vec![usize::MAX; count];
    let mut predecessors = vec![Vec::new(); flow.spans.len()];
    for (block, span) in flow.spans.iter().enumerate() {
        (flow.successors[block].iter()).for_each(|&next| predecessors[next].push(block));
        for (pc, instruction) in span.clone().zip(&code[span.clone()]) {
            let guard = instruction.guard.map(|(register, _)| register);
            let inputs = instruction.inputs.iter().copied().chain(guard);
            for register in inputs.filter(|&register| !is_preset[register]) {
                include(register, pc);
                if last_overwritten_in[register] != block {
                    needed.push((register, block));
                }
            }
            for &register in &instruction.outputs {
                include(register, pc);
                if guard.is_none() {
                    last_overwritten_in[register] = block;
                    overwritten.push((register, block));
                }
            }
        }
    }
    overwritten.sort_unstable();
    needed.sort_unstable();
    let mut last_visitor = vec![usize::MAX; flow.spans.len()];
    let mut pending = Vec::new();
    for (register, block) in needed {
        pending.push(block);
        while let Some(block) = pending.pop() {
            if std::mem::replace(&mut last_visitor[block], register) == register {
                continue;
            }
            include(register, flow.spans[block].start);
            for &earlier in &predecessors[block] {
                include(register, flow.spans[earlier].end - 1);
                if overwritten.binary_search(&(register, earlier)).is_err() {
                    pending.push(earlier);
                }
            }
        }
    }
    spans
}
