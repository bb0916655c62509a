//! A kernel's control-flow graph, and the order in which divergent paths are scheduled.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use crate::program::{Instruction, successors};

/// Basic blocks, in the order of the code.
pub(super) struct Flow {
    pub spans: Vec<Range<usize>>,
    pub successors: Vec<Vec<usize>>,
}

impl Flow {
    pub fn of(code: &[Instruction]) -> Self {
        let mut starts = vec![0, code.len()];
        for pc in (0..code.len()).filter(|&pc| !successors(code, pc).eq([pc + 1])) {
            starts.extend(successors(code, pc).chain([pc + 1]));
        }
        starts.sort_unstable();
        starts.dedup();
        let spans: Vec<_> = starts.windows(2).map(|pair| pair[0]..pair[1]).collect();
        let block_at = |pc| starts.partition_point(|&start| start < pc);
        let successors = (spans.iter())
            .map(|span| successors(code, span.end - 1).map(block_at).collect())
            .collect();
        Self { spans, successors }
    }

    /// Ranks each block after all that lead to it, and a loop's exits after its whole body.
    /// The lanes that are behind then catch up with the others at the first place they can.
    pub fn rank(&self, code: &mut [Instruction]) {
        let (forward, backward) = self.split_edges();
        let mut predecessors = vec![Vec::new(); self.spans.len()];
        for (from, targets) in forward.iter().enumerate() {
            targets.iter().for_each(|&to| predecessors[to].push(from));
        }
        let depths = loop_depths(&predecessors, &backward);
        let mut awaited: Vec<_> = predecessors.iter().map(Vec::len).collect();
        let mut ready = BinaryHeap::from([(0, Reverse(0))]);
        let mut ranks = 0..;
        while let Some((_, Reverse(block))) = ready.pop() {
            for (pc, rank) in self.spans[block].clone().zip(&mut ranks) {
                code[pc].rank = rank;
            }
            for &next in &forward[block] {
                awaited[next] -= 1;
                if awaited[next] == 0 {
                    ready.push((depths[next], Reverse(next)));
                }
            }
        }
    }

    /// Each reachable block's forward edges, and for each loop head the blocks that return to it.
    fn split_edges(&self) -> (Vec<Vec<usize>>, Vec<Vec<usize>>) {
        let count = self.spans.len();
        let (mut forward, mut backward) = (vec![Vec::new(); count], vec![Vec::new(); count]);
        let (mut seen, mut open) = (vec![false; count], vec![false; count]);
        let mut stack = vec![(0, self.successors[0].iter())];
        (seen[0], open[0]) = (true, true);
        while let Some((block, edges)) = stack.last_mut() {
            match edges.next() {
                Some(&next) if open[next] => backward[next].push(*block),
                Some(&next) => {
                    forward[*block].push(next);
                    if !seen[next] {
                        (seen[next], open[next]) = (true, true);
                        stack.push((next, self.successors[next].iter()));
                    }
                }
                None => {
                    open[*block] = false;
                    stack.pop();
                }
            }
        }
        (forward, backward)
    }
}

/// How many loops each block is in. A head does not count its own.
fn loop_depths(predecessors: &[Vec<usize>], backward: &[Vec<usize>]) -> Vec<u32> {
    let mut depths = vec![0; predecessors.len()];
    let mut last_head = vec![usize::MAX; predecessors.len()];
    for (head, latches) in backward.iter().enumerate() {
        last_head[head] = head;
        let mut pending = latches.clone();
        while let Some(block) = pending.pop() {
            if std::mem::replace(&mut last_head[block], head) != head {
                depths[block] += 1;
                pending.extend(&predecessors[block]);
            }
        }
    }
    depths
}
