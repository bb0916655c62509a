//! The driver's objects and rules, in safe Rust. `abi` puts the C interface on top.

pub(crate) mod capture;
pub(crate) mod context;
pub(crate) mod device;
pub(crate) mod event;
pub(crate) mod graph;
pub(crate) mod handles;
pub(crate) mod launch;
pub(crate) mod loader;
pub(crate) mod machine;
pub(crate) mod memory;
pub(crate) mod module;
pub(crate) mod objects;
pub(crate) mod pool;
pub(crate) mod replay;
pub(crate) mod settings;
pub(crate) mod stream;
pub(crate) mod thread;
pub(crate) mod work;
