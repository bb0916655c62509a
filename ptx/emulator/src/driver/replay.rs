//! A stream's side of graphs: capturing into one, and launching one.

use std::sync::Arc;

use super::capture::{Capture, Mode};
use super::graph::{Graph, SharedGraph, Task};
use super::handles::{self, Object};
use super::objects::{Source, Target, Work};
use super::stream::Stream;
use crate::error::{Result, Status};

impl Stream {
    pub fn capture(&self) -> Result<Option<Arc<Capture>>> {
        let state = self.context.healthy()?;
        if self.implicit_capture(&state).is_some() {
            return Err(Status::STREAM_CAPTURE_IMPLICIT.because("a blocking stream is capturing"));
        }
        Ok(state
            .captures
            .of(self.id)
            .map(|frontier| Arc::clone(&frontier.capture)))
    }

    pub fn begin_capture(&self, mode: Mode) -> Result {
        if self.is_legacy() {
            return Err(Status::STREAM_CAPTURE_UNSUPPORTED
                .because("the legacy default stream cannot be captured"));
        }
        let mut state = self.context.healthy()?;
        if state.captures.of(self.id).is_some() {
            return Err(Status::ILLEGAL_STATE.because("the stream is already capturing"));
        }
        let graph = SharedGraph::default();
        let handle = handles::insert(
            handles::fresh(),
            &self.context,
            Object::Graph(Arc::clone(&graph)),
        );
        state.captures.begin(self.id, mode, handle, graph);
        Ok(())
    }

    pub fn end_capture(&self) -> Result<usize> {
        let (graph, outcome) = self.context.healthy()?.captures.end(self.id)?;
        outcome
            .map(|()| graph)
            .inspect_err(|_| handles::remove(graph))
    }

    /// Queues a task, or adds it to the stream's capture.
    pub fn submit(&self, task: Task) -> Result {
        {
            let captures = &mut self.context.healthy()?.captures;
            if captures.of(self.id).is_some() {
                return captures.append(self.id, handles::fresh(), task);
            }
        }
        let work = match task {
            Task::Kernel(call) => {
                let (_, function) = handles::function(call.function).map_err(|_| {
                    Status::INVALID_HANDLE
                        .because("the module of a graph's kernel has been unloaded")
                })?;
                return self.launch(function, call.shape, call.arguments);
            }
            Task::Copy { to, from, len } => Work::Copy {
                from: Source::Address(from),
                to: Target::Address(to),
                len,
            },
            Task::Fill {
                address,
                len,
                pattern,
            } => Work::Fill {
                address,
                len,
                pattern,
            },
        };
        self.enqueue(work).map(drop)
    }

    pub fn launch_graph(&self, graph: &Graph) -> Result {
        let mut rng = self.context.healthy()?.rng.fork();
        graph
            .schedule(&mut rng)
            .into_iter()
            .try_for_each(|task| self.submit(task))?;
        let _objects = graph.objects.clone();
        self.enqueue(Work::Hold { _objects }).map(drop)
    }
}
