//! A workload beside every library that offers it.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::ptr::NonNull;
use std::rc::Rc;

use anyhow::Result;
use glass_core::Stream;
use glass_peers::{BatchForm, Dims, Library, Peers, VectorOp, Work};

use super::shared_job::SharedJob;
use super::{Job, Variant, Workload, oracle_admits};
use crate::compare::{COPY, Clock, Comparison, Contender, Role, Runner, difference, peer_name};
use crate::gpu::Call;
use crate::stopwatch::{Pace, on_host};
use crate::suite::{Context, Element, for_type};
use crate::vendors::{CUBLAS, Status};

impl Workload {
    /// Our call alone, on operands of its own, after one run.
    pub(crate) fn ours<'c>(self, stream: &'c Stream, clock: Clock<'c>) -> Result<Runner<'c>> {
        fn of<'c, T: Element>(
            workload: Workload,
            stream: &'c Stream,
            clock: Clock<'c>,
        ) -> Result<Runner<'c>> {
            let mut job = Job::<T>::new(stream, workload)?;
            job.ours()?(1)?;
            Ok(Box::new(move |sampler| {
                let mut repeat = job.ours()?;
                sampler(&mut |calls| clock.time(&mut || repeat(calls).map(drop)))
            }))
        }
        for_type!(self.precision, of(self, stream, clock))
    }

    /// Makes the operands, and compares each peer's answer with ours.
    pub(crate) fn set_up<'c>(self, context: &'c Context<'c>) -> Result<Comparison<'c>> {
        let mut comparison = match &context.cpu_peers {
            Some(peers) => for_type!(self.precision, on_cpu(self, context, peers)),
            None => for_type!(self.precision, on_gpu(self, context)),
        }?;
        comparison.found.tolerance = self.tolerance();
        Ok(comparison)
    }

    /// The libraries that specialise in a kind of work are its rivals.
    fn role_of(self, library: Library) -> Role {
        match (library, self.work) {
            (Library::OpenBlas | Library::Mkl, _)
            | (Library::Faer, Work::Gemm(..))
            | (Library::Xsmm, _) => Role::Rival,
            _ => Role::Other,
        }
    }

    /// On a GPU, another call of ours that reads the same bytes, and its name.
    fn baseline(self) -> Option<(&'static str, Self)> {
        let like = |work, variant| Self {
            work,
            variant,
            ..self
        };
        match (self.work, self.variant) {
            (Work::Vector(VectorOp::Dot, _), Variant::Columns { .. }) => {
                Some(("our dot", like(self.work, Variant::None)))
            }
            (Work::Vector(_, len), Variant::Columns { .. }) => Some((
                "our sum",
                like(Work::Vector(VectorOp::Sum, len), Variant::None),
            )),
            (
                Work::Batch(Dims { m: 1, n: 1, k }, BatchForm::Strided, cols @ 2..),
                Variant::None | Variant::Layouts(_),
            ) => {
                let columns = Variant::Columns {
                    order: glass_peers::Order::Col,
                    cols,
                };
                Some((
                    "our dot_batched",
                    like(Work::Vector(VectorOp::Dot, k * cols), columns),
                ))
            }
            _ => None,
        }
    }
}

/// Whether there are peers and none agrees with us. On a long f32 dot product, they may all be off.
fn stands_alone(comparison: &Comparison<'_>, workload: Workload) -> bool {
    let dissents = |peer: &Contender<'_>| peer.difference > Some(workload.tolerance());
    !comparison.peers.is_empty() && comparison.peers.iter().all(dissents)
}

fn on_cpu<'c, T: Element>(
    workload: Workload,
    context: &'c Context<'c>,
    peers: &Peers,
) -> Result<Comparison<'c>> {
    // Beside the job is the last value that a reduction returned.
    let state = Rc::new(RefCell::new((
        Job::<T>::new(context.stream(), workload)?,
        0.0,
    )));
    let answer = |contender: &mut Contender<'_>| {
        state.borrow_mut().0.reset_outputs()?;
        contender.run_first()?;
        let (job, value) = &*state.borrow();
        job.answer(*value)
    };
    let shared = Rc::clone(&state);
    let mut comparison = Comparison::new(
        Pace::CPU,
        Box::new(move |sampler| {
            let (job, value) = &mut *shared.borrow_mut();
            let mut repeat = job.ours()?;
            sampler(&mut |calls| on_host(|| repeat(calls).map(|last| *value = last)))
        }),
    );
    let ours = answer(&mut comparison.ours)?;

    let offered = peers.offering::<T>(workload.work).into_iter();
    for peer in offered.filter(|_| workload.variant == Variant::None) {
        let (library, variant, role) = (
            peer.library.name(),
            peer.variant.clone(),
            workload.role_of(peer.library),
        );
        if !context.admits(&peer_name(library, &variant), role) {
            continue;
        }
        let shared = Rc::clone(&state);
        let runner: Runner<'c> = Box::new(move |sampler| {
            let (job, value) = &mut *shared.borrow_mut();
            let mut repeat = peer.bind(job.operands()?);
            peer.on_its_thread(|| {
                sampler(&mut |calls| on_host(|| Ok(repeat(calls)).map(|last| *value = last)))
            })
        });
        let mut contender = Contender::new(role, [library, &variant], runner);
        let theirs = answer(&mut contender);
        comparison.enter(contender, theirs.map(|theirs| difference(&ours, &theirs)));
    }
    comparison.found.upheld_by_oracle =
        stands_alone(&comparison, workload) && oracle_admits(&state.borrow().0, ours[0])?;
    Ok(comparison)
}

/// A job together with our call, which borrows it.
pub(crate) struct BoundJob<'c, T: Element> {
    pub ours: ManuallyDrop<RefCell<Call<'c>>>,
    pub shared: SharedJob<'c, T>,
    job: NonNull<Job<'c, T>>,
}

impl<'c, T: Element> BoundJob<'c, T> {
    pub fn new(stream: &'c Stream, workload: Workload) -> Result<Rc<Self>> {
        let mut job = NonNull::from(Box::leak(Box::new(Job::new(stream, workload)?)));
        // SAFETY: this is the only reference to the job, and `drop` ends it before it frees the job.
        match unsafe { job.as_mut() }.share() {
            Ok((ours, shared)) => Ok(Rc::new(Self {
                ours: ManuallyDrop::new(ours.into()),
                shared,
                job,
            })),
            Err(error) => {
                // SAFETY: it came from a box, and nothing borrows it.
                drop(unsafe { Box::from_raw(job.as_ptr()) });
                Err(error)
            }
        }
    }

    /// Times a call that works on the job's addresses, and keeps the job for it.
    pub fn runner(self: &Rc<Self>, clock: Clock<'c>, mut call: Call<'c>) -> Runner<'c> {
        let job = Rc::clone(self);
        clock.calling(move || {
            let _kept = &job;
            call()
        })
    }
}

impl<T: Element> Drop for BoundJob<'_, T> {
    fn drop(&mut self) {
        // SAFETY: the call is not used again, and was all that borrowed the job, which came from a box.
        unsafe {
            ManuallyDrop::drop(&mut self.ours);
            drop(Box::from_raw(self.job.as_ptr()));
        }
    }
}

fn on_gpu<'c, T: Element>(workload: Workload, context: &'c Context<'c>) -> Result<Comparison<'c>> {
    let (stream, clock) = (context.stream(), context.clock());
    let job = BoundJob::<T>::new(stream, workload)?;
    let (shared, own) = (&job.shared, Rc::clone(&job));
    let ours = shared.answer(&mut job.ours.borrow_mut())?;
    let mut comparison = Comparison::new(Pace::GPU, clock.calling(move || own.ours.borrow_mut()()));

    let mut calls = Vec::new();
    if let Some(cub) = &context.cub {
        // SAFETY: each call's runner keeps the job.
        calls.extend(unsafe { cub.call(workload, shared.at) }?);
    }
    if let Some(cublas) = &context.cublas {
        // SAFETY: as above.
        calls.extend(unsafe { cublas.calls(workload, shared.at) }?);
    }
    calls.retain(|peer| context.admits(&peer_name(peer.library, peer.variant), peer.role));
    for mut peer in calls {
        let mut theirs = shared.answer(&mut peer.call);
        match &mut theirs {
            Err(error) if error.downcast_ref() == Some(&Status::NOT_SUPPORTED) => continue,
            // BLAS counts from 1.
            Ok(index) if peer.library == CUBLAS && workload.operation() == "iamax" => {
                index[0] -= 1.0
            }
            _ => {}
        }
        let contender = Contender::new(
            peer.role,
            [peer.library, peer.variant],
            job.runner(clock, peer.call),
        );
        comparison.enter(contender, theirs.map(|theirs| difference(&ours, &theirs)));
    }
    // The bound job is borrowed, and a new one has the same operands.
    comparison.found.upheld_by_oracle = stands_alone(&comparison, workload)
        && oracle_admits(&Job::<T>::new(stream, workload)?, ours[0])?;
    if let Some((name, baseline)) = workload.baseline() {
        comparison = comparison.against(Role::Baseline, name, baseline.ours(stream, clock)?);
    }
    for mut copy in shared.copies()? {
        copy()?;
        comparison = comparison.against(Role::Copy, COPY, job.runner(clock, copy));
    }
    Ok(comparison)
}
