//! The state of a trace, and how a mistake ends it.

use std::cell::{RefCell, RefMut};
use std::collections::HashMap;
use std::fmt;
use std::panic::Location;
use std::ptr;
use std::rc::Rc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use glass_core::{Error, Result};

use super::array::{Array, NodeMatrix};
use super::builder::{Builder, Scope, TraceError, Traced, mistake};
use super::jacobian::Derivatives;
use crate::fused::ir::{Id, Precision, Program, simplify};

/// Records what the closure of [`Kernel::new`](crate::fused::Kernel::new) does to one problem.
///
/// It declares the operands, and makes constants and loops. Nothing here panics or returns an error:
/// the first mistake is kept, later calls do nothing, and `Kernel::new` returns it.
pub struct Tracer {
    recording: RefCell<Recording>,
    pub(in crate::fused) precision: Precision,
    /// Greater in a tracer that was made later.
    serial: u64,
}

/// A name, and each argument's rows and elements.
type Call = (&'static str, Vec<(usize, Rc<[Id]>)>);

pub struct Recording {
    pub builder: Builder,
    /// The first is the placeholder that every operation returns after an error.
    matrices: Vec<(NodeMatrix, Scope)>,
    /// The results of [`Tracer::shared`], by name and arguments.
    results: HashMap<Call, Vec<usize>>,
    /// For each random stream, the next block's number.
    pub counters: Vec<Id>,
    pub derivatives: Derivatives,
    failure: Option<Error>,
}

impl Recording {
    fn add(&mut self, matrix: NodeMatrix) -> usize {
        self.matrices.push((matrix, self.builder.block().scope));
        self.matrices.len() - 1
    }

    fn fail(&mut self, TraceError(kind, text): TraceError, caller: &Location<'_>) {
        let (file, line) = (caller.file(), caller.line());
        let error = || Error::new(kind, format_args!("{file}:{line}: {text}"));
        self.failure.get_or_insert_with(error);
    }
}

impl Tracer {
    pub(in crate::fused) fn new(precision: Precision) -> Self {
        static NEXT_SERIAL: AtomicU64 = AtomicU64::new(0);
        let mut builder = Builder::new(precision);
        let placeholder = NodeMatrix::scalar(builder.real(f64::NAN));
        Self {
            recording: RefCell::new(Recording {
                builder,
                matrices: vec![(placeholder, 0)],
                results: HashMap::new(),
                counters: Vec::new(),
                derivatives: Derivatives::default(),
                failure: None,
            }),
            precision,
            serial: NEXT_SERIAL.fetch_add(1, Relaxed),
        }
    }

    pub(in crate::fused) fn finish(self) -> Result<Program> {
        let recording = self.recording.into_inner();
        if let Some(error) = recording.failure {
            return Err(error);
        } else if recording.builder.depth() > 0 {
            let text = format_args!("a panic left a loop of the kernel unfinished");
            return Err(Error::new(Error::Shape, text));
        }
        let mut program = recording.builder.finish();
        simplify(&mut program);
        Ok(program)
    }

    pub(super) fn recording(&self) -> RefMut<'_, Recording> {
        self.recording.borrow_mut()
    }

    pub(super) fn grid_of(&self, array: Array<'_>) -> NodeMatrix {
        self.recording.borrow().matrices[array.index].0.clone()
    }

    pub(in crate::fused) fn has_failed(&self) -> bool {
        self.recording.borrow().failure.is_some()
    }

    /// Whether an array is this tracer's, and its loop has not ended.
    pub(super) fn is_usable(&self, array: Array<'_>) -> bool {
        let recording = self.recording.borrow();
        ptr::eq(array.k, self) && recording.builder.is_open(recording.matrices[array.index].1)
    }

    #[track_caller]
    pub(in crate::fused) fn refuse(&self, mistake: TraceError) -> Array<'_> {
        self.array(|_| Err(mistake))
    }

    /// Runs one step of the trace, on the nodes of `args`, unless there has been a mistake.
    #[track_caller]
    pub(super) fn check<R>(
        &self,
        args: &[Array<'_>],
        step: impl FnOnce(&mut Recording, &[NodeMatrix]) -> Traced<R>,
    ) -> Option<R> {
        let caller = Location::caller();
        if let Some(foreign) = args.iter().find(|arg| !ptr::eq(arg.k, self)) {
            // One kernel is being made inside the other's closure, and the inner one is at fault.
            let inner = std::cmp::max_by_key(self, foreign.k, |k| k.serial);
            let mistake = mistake!(Shape, "a value is used outside the kernel that made it");
            inner.recording().fail(mistake, caller);
            return None;
        }
        let recording = &mut *self.recording();
        if recording.failure.is_some() {
            return None;
        }
        let matrix = |arg: &Array<'_>| match &recording.matrices[arg.index] {
            (matrix, scope) if recording.builder.is_open(*scope) => Ok(matrix.clone()),
            _ => Err(mistake!(
                Shape,
                "a value is used outside the loop that made it: return it as part of the loop's state"
            )),
        };
        let matrices: Traced<Vec<NodeMatrix>> = args.iter().map(matrix).collect();
        let outcome = matrices.and_then(|matrices| step(recording, &matrices));
        outcome
            .map_err(|mistake| recording.fail(mistake, caller))
            .ok()
    }

    /// A handle on a matrix of nodes, which is valid until the current loop ends.
    pub(super) fn handle(&self, matrix: Option<NodeMatrix>) -> Array<'_> {
        let index = matrix.map_or(0, |matrix| self.recording().add(matrix));
        Array { k: self, index }
    }

    /// As [`check`](Self::check), for a step that makes a matrix.
    #[track_caller]
    pub(super) fn array_from<'k>(
        &'k self,
        args: &[Array<'k>],
        step: impl FnOnce(&mut Recording, &[NodeMatrix]) -> Traced<NodeMatrix>,
    ) -> Array<'k> {
        match self.check(args, step) {
            // The placeholder comes from the tracer that has failed, so that no other one goes on with it.
            None => {
                let failed = args.iter().map(|arg| arg.k).find(|k| k.has_failed());
                failed.unwrap_or(self).handle(None)
            }
            matrix => self.handle(matrix),
        }
    }

    #[track_caller]
    pub(super) fn array(
        &self,
        step: impl FnOnce(&mut Recording) -> Traced<NodeMatrix>,
    ) -> Array<'_> {
        self.array_from(&[], |recording, _| step(recording))
    }

    /// Memoises `function` by name and arguments. Common subexpression elimination merges equal
    /// nodes but not equal loops, so a function that has a loop goes through this.
    #[track_caller]
    pub(in crate::fused) fn shared<'k, const N: usize>(
        &'k self,
        name: &'static str,
        args: &[Array<'k>],
        function: impl FnOnce() -> [Array<'k>; N],
    ) -> [Array<'k>; N] {
        let lookup = self.check(args, |recording, matrices| {
            let key = matrices
                .iter()
                .map(|matrix| (matrix.shape[0], matrix.ids.clone()));
            let key = (name, key.collect());
            let is_valid = |&index: &usize| recording.builder.is_open(recording.matrices[index].1);
            let known = recording.results.get(&key);
            let known = known.filter(|known| known.iter().all(is_valid)).cloned();
            Ok((key, known))
        });
        match lookup {
            None => [self.handle(None); N],
            Some((_, Some(known))) => std::array::from_fn(|i| Array {
                k: self,
                index: known[i],
            }),
            Some((key, None)) => {
                let results = function();
                let indices = results.map(|result| result.index).to_vec();
                self.recording().results.insert(key, indices);
                results
            }
        }
    }
}

impl fmt::Debug for Tracer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Tracer({:?})", self.precision)
    }
}
