//! Dropped blocks that queued work may still use, kept for reuse in stream order.
//!
//! The driver reuses a queued free only on the stream that freed it. Another stream gets new memory
//! until that free has finished, even after waiting for an event. So a host that runs ahead of the
//! GPU would take a new block on every iteration of a loop. A block from this cache is reused at
//! once: its new stream waits, on the GPU, for an event on each stream that used it.

use std::collections::VecDeque;
use std::sync::Arc;

use super::Block;
use crate::Result;
use crate::cuda::driver::Driver;
use crate::cuda::stream::Event;
use crate::cuda::stream_state::StreamState;
use crate::heap::{out_of_memory, reserve, try_collect};

/// A block goes to another stream only once this many blocks, or this many bytes, have been dropped
/// after it. So the stages of a pipeline still overlap: the new stream waits for old work only.
const LAG_BLOCKS: usize = 8;
const LAG_BYTES: usize = 64 << 20;

struct Dropped {
    block: Block,
    /// For each stream that used the block: its id, and an event after its last use.
    last_uses: Vec<(u64, Event)>,
}

impl Dropped {
    fn is_finished(&self) -> bool {
        self.last_uses.iter().all(|(_, event)| event.is_reached())
    }
}

/// A queue for each size, the oldest block first. None is empty.
#[derive(Default)]
pub struct Cache(Vec<(usize, VecDeque<Dropped>)>);

/// Rounds up to one of four sizes per power of two, so that requests of similar sizes can share
/// blocks.
pub fn rounded(bytes: usize) -> usize {
    let step = (bytes.next_power_of_two() / 8).max(1);
    bytes.next_multiple_of(step)
}

impl Cache {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Caches a block on which only `users` have work. None of them is capturing. After a failure
    /// the caller still owns the block.
    pub fn put<'l>(
        &mut self,
        driver: &Arc<Driver>,
        block: Block,
        users: impl Iterator<Item = &'l Arc<StreamState>>,
    ) -> Result<()> {
        let last_uses = try_collect(users.map(|stream_state| {
            let event = Event::new(driver)?;
            stream_state.flush()?;
            stream_state.stream().record(&event)?;
            Ok((stream_state.id, event))
        }))?;
        reserve(&mut self.0, 1)?;
        let known = self.0.iter().position(|(bytes, _)| *bytes == block.bytes);
        let mut first = VecDeque::new();
        let queue = known.map_or(&mut first, |index| &mut self.0[index].1);
        queue
            .try_reserve(1)
            .map_err(|_| out_of_memory(size_of::<Dropped>()))?;
        queue.push_back(Dropped { block, last_uses });
        if known.is_none() {
            self.0.push((block.bytes, first));
        }
        Ok(())
    }

    /// Takes a block of between `bytes` and twice that, and orders this stream after the block's
    /// earlier users.
    pub fn take(&mut self, stream_state: &StreamState, bytes: usize) -> Result<Option<Block>> {
        let is_own = |dropped: &Dropped| {
            dropped
                .last_uses
                .iter()
                .all(|(id, _)| *id == stream_state.id)
        };
        let choose = |(size, queue): &(usize, VecDeque<Dropped>)| {
            (size / 2..=*size).contains(&bytes).then_some(())?;
            let later = queue.len() - 1;
            let mut latest = (later.saturating_sub(LAG_BLOCKS)..=later).rev();
            latest.find(|&at| is_own(&queue[at])).or_else(|| {
                let is_old = later >= LAG_BLOCKS || later * size >= LAG_BYTES;
                (is_old || queue[0].is_finished()).then_some(0)
            })
        };
        let mut queues = self.0.iter().enumerate();
        let Some((index, at)) = queues.find_map(|(index, queue)| Some((index, choose(queue)?)))
        else {
            return Ok(None);
        };
        let queue = &mut self.0[index].1;
        for (_, event) in queue[at]
            .last_uses
            .iter()
            .filter(|(id, _)| *id != stream_state.id)
        {
            stream_state.stream().wait_for(event)?;
        }
        let dropped = queue.remove(at);
        if queue.is_empty() {
            self.0.swap_remove(index);
        }
        Ok(dropped.map(|dropped| dropped.block))
    }

    /// Passes each size's blocks to `free`, oldest first, up to the first that is still in use.
    pub fn remove_finished(&mut self, mut free: impl FnMut(Block)) {
        self.0.retain_mut(|(_, queue)| {
            while let Some(oldest) = queue.front().filter(|oldest| oldest.is_finished()) {
                free(oldest.block);
                queue.pop_front();
            }
            !queue.is_empty()
        });
    }
}
