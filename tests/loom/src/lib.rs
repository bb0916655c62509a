//! Runs the core's own `team.rs` under loom, which tries every interleaving of its threads up to a
//! few preemptions, and reports any access that they leave unordered.
//!
//! The modules beside it take the place of its siblings in `glass-core/src/cpu`.

#![cfg(test)]

mod jobs;
mod sync;
#[path = "../../../glass-core/src/cpu/team.rs"]
mod team;
mod views;

mod float_mode {
    pub fn in_default(work: &dyn Fn()) {
        work();
    }
}

mod pool {
    /// A team then has exactly the slots that its first job needs.
    pub fn threads() -> usize {
        1
    }
}

/// Checks every schedule of `test` that has up to this many preemptions.
fn model(preemptions: usize, test: fn()) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(preemptions);
    builder.check(move || {
        test();
        sync::join_spawned();
    });
}
