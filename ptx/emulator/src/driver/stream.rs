//! Streams. Work is queued, and runs only when something has to wait for it.

use std::sync::Arc;
use std::time::Instant;

use super::capture::Capture;
use super::handles::{self, Object};
use super::machine::Machine;
use super::objects::{Context, Marker, Queue, State, Work};
use super::thread;
use super::work::Step;
use crate::error::{Result, Status};

const LEGACY: usize = 1;
const PER_THREAD: usize = 2;
/// As on a GPU, the host waits when a queue is this far behind.
const LONGEST_QUEUE: usize = 1024;
/// How many destroyed streams may still hold work.
const MOST_ABANDONED: usize = 16;

impl Queue {
    fn end(&self) -> u64 {
        self.finished + self.pending.len() as u64
    }
}

impl Marker {
    pub fn is_in(&self, context: &Context) -> bool {
        std::ptr::eq(self.context.as_ptr(), context)
    }

    pub fn is_reached(&self, state: &State) -> bool {
        (state.queues.get(&self.queue)).is_none_or(|queue| queue.finished >= self.position)
    }

    /// Runs the work before the marker, and whatever that waits for.
    pub fn wait(&self) -> Result {
        self.context
            .upgrade()
            .map_or(Ok(()), |context| context.run_until(self))
    }

    /// Unfinished work is reported, once or for the set delay, and then run, so that a polling loop ends.
    pub fn query(&self) -> Result {
        let delay = Machine::get()?.settings.query_delay;
        if let Some(context) = self.context.upgrade() {
            let mut state = context.healthy()?;
            let queue = state
                .queues
                .get_mut(&self.queue)
                .filter(|queue| queue.finished < self.position);
            if let Some(queue) = queue {
                let earlier = queue.polled_at.filter(|poll| poll.0 == queue.finished);
                queue.polled_at = earlier.or_else(|| Some((queue.finished, Instant::now())));
                if earlier.is_none_or(|(_, first)| first.elapsed() < delay) {
                    return Err(Status::NOT_READY.because("the work has not finished"));
                }
                thread::with(|thread| thread.usage.waits += 1);
            }
        }
        self.wait()
    }
}

pub(crate) struct Stream {
    pub context: Arc<Context>,
    pub(super) id: usize,
}

impl Stream {
    pub fn create(flags: u32) -> Result<usize> {
        let context = Context::current()?;
        if flags > 1 {
            return crate::error::invalid(format!("{flags:#x} is not a stream's flag"));
        }
        let handle = handles::fresh();
        let queue = Queue {
            non_blocking: flags == 1,
            ..Queue::default()
        };
        context.healthy()?.queues.insert(handle, queue);
        Ok(handles::insert(handle, &context, Object::Stream))
    }

    /// The default streams are the current context's; any other knows its own.
    pub fn get(handle: usize) -> Result<Self> {
        let (context, id) = match handle {
            0 | LEGACY => (Context::current()?, LEGACY),
            PER_THREAD => {
                let id =
                    thread::with(|thread| *thread.own_stream.get_or_insert_with(handles::fresh));
                (Context::current()?, id)
            }
            _ => (handles::stream(handle)?, handle),
        };
        Ok(Self { context, id })
    }

    pub fn destroy(handle: usize) -> Result {
        let context = handles::stream(handle)?;
        handles::remove(handle);
        let mut state = context.healthy()?;
        state.queues.entry(handle).or_default().abandoned = true;
        state
            .queues
            .retain(|_, queue| !queue.abandoned || !queue.pending.is_empty());
        let mut abandoned = state
            .queues
            .iter()
            .filter(|(_, queue)| queue.abandoned)
            .rev();
        let oldest = abandoned
            .nth(MOST_ABANDONED)
            .map(|(&id, queue)| context.end_of(id, queue));
        drop(state);
        oldest.map_or(Ok(()), |marker| marker.wait())
    }

    pub fn flags(&self) -> Result<u32> {
        let state = self.context.healthy()?;
        Ok(state
            .queues
            .get(&self.id)
            .is_some_and(|queue| queue.non_blocking)
            .into())
    }

    pub fn is_legacy(&self) -> bool {
        self.id == LEGACY
    }

    /// For the legacy stream, the capture of a stream that it implicitly synchronises with.
    pub fn implicit_capture<'s>(&self, state: &'s State) -> Option<&'s Capture> {
        let blocks = |id| {
            state
                .queues
                .get(&id)
                .is_none_or(|queue| !queue.non_blocking)
        };
        let mut captures = state.captures.iter();
        captures.find_map(|(id, capture)| (self.is_legacy() && blocks(id)).then_some(capture))
    }

    /// Fails if the stream is capturing. It guards the calls that a graph cannot record.
    pub fn refuse_capture(&self, status: Status, cause: &str) -> Result {
        let state = self.context.state();
        if let Some(capture) = self.implicit_capture(&state) {
            let cause = "the legacy stream would have to wait for a stream that is capturing";
            return Err(capture.invalidate(Status::STREAM_CAPTURE_IMPLICIT, cause));
        }
        match state.captures.of(self.id) {
            Some(frontier) => Err(frontier.capture.invalidate(status, cause)),
            None => Ok(()),
        }
    }

    pub fn enqueue(&self, work: Work) -> Result<Marker> {
        self.refuse_capture(
            Status::NOT_SUPPORTED,
            "the emulator cannot capture this call",
        )?;
        let mut state = self.context.healthy()?;
        let blocks = !state.queues.entry(self.id).or_default().non_blocking;
        // The legacy stream waits for the blocking streams, and they for it.
        let awaited: Vec<_> = (state.queues.iter())
            .filter(|(_, other)| blocks && !other.non_blocking && !other.pending.is_empty())
            .filter(|&(&other, _)| (other == LEGACY) != (self.id == LEGACY))
            .map(|(&id, other)| Work::Wait(self.context.end_of(id, other), None))
            .collect();
        let queue = state.queues.entry(self.id).or_default();
        queue.pending.extend(awaited.into_iter().chain([work]));
        let end = self.context.end_of(self.id, queue);
        if queue.pending.len() > LONGEST_QUEUE {
            drop(state);
            let position = end.position - LONGEST_QUEUE as u64 / 2;
            Marker {
                position,
                ..end.clone()
            }
            .wait()?;
        }
        Ok(end)
    }

    /// All that the stream has been given, and for a default stream all that it must follow.
    pub fn end(&self) -> Result<Marker> {
        self.refuse_capture(
            Status::STREAM_CAPTURE_UNSUPPORTED,
            "a capturing stream cannot be waited for",
        )?;
        let mut state = self.context.healthy()?;
        let others_are_busy = (state.queues.iter())
            .any(|(&id, other)| id != self.id && !other.non_blocking && !other.pending.is_empty());
        if self.id == LEGACY && others_are_busy {
            drop(state);
            return self.enqueue(Work::Nothing);
        }
        Ok(self
            .context
            .end_of(self.id, state.queues.entry(self.id).or_default()))
    }
}

impl Context {
    fn end_of(self: &Arc<Self>, id: usize, queue: &Queue) -> Marker {
        Marker {
            context: Arc::downgrade(self),
            queue: id,
            position: queue.end(),
        }
    }

    /// Runs all queued work, taking the streams in a random order.
    pub fn synchronize(self: &Arc<Self>) -> Result {
        let mut state = self.healthy()?;
        let busy = state
            .queues
            .iter()
            .filter(|(_, queue)| !queue.pending.is_empty());
        let mut ends: Vec<_> = busy.map(|(&id, queue)| self.end_of(id, queue)).collect();
        state.rng.shuffle(&mut ends);
        drop(state);
        ends.iter().try_for_each(Marker::wait)
    }

    fn run_until(&self, goal: &Marker) -> Result {
        let mut goals = vec![goal.clone()];
        while let Some(goal) = goals.last() {
            // Locking for each step lets other threads' calls in between.
            let mut guard = self.healthy()?;
            let state = &mut *guard;
            let queue = state
                .queues
                .get_mut(&goal.queue)
                .filter(|queue| queue.finished < goal.position);
            let Some(work) = queue.and_then(|queue| queue.pending.pop_front()) else {
                goals.pop();
                continue;
            };
            let step = work.perform(self, state, goal.queue);
            let queue = state.queues.entry(goal.queue).or_default();
            match step {
                Ok(Step::Done { nanoseconds }) => {
                    queue.finished += 1;
                    queue.clock += nanoseconds;
                }
                Ok(Step::After(marker)) => {
                    queue.pending.push_front(work);
                    goals.push(marker);
                }
                Ok(Step::Outside(errand)) => {
                    queue.pending.push_front(work);
                    drop(guard);
                    errand();
                }
                Err(fault) => {
                    self.device.announce(&fault);
                    state.queues.clear();
                    state.fault = Some(fault);
                }
            }
        }
        Ok(())
    }
}
