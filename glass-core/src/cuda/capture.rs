//! Support for CUDA graphs that the program captures from one of our streams. Such a graph refers
//! to our buffers, scratch and modules, so a driver user object keeps those alive until the graph
//! is destroyed.

use std::ffi::c_void;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};

use super::api::Handle;
use super::context::Context;
use super::last_release::LastRelease;
use super::order::CaptureDependencies;
use super::stream::{Capture, captured};
use super::work_buffers::WorkBuffers;
use crate::Result;

/// `CU_USER_OBJECT_NO_DESTRUCTOR_SYNC`, which is required.
const NO_DESTRUCTOR_SYNC: u32 = 1;

/// What one stream's captured calls use. They get work buffers of their own, since the graph may be
/// launched on any stream.
pub struct CaptureResources {
    pub dependencies: CaptureDependencies,
    pub buffers: WorkBuffers,
}

/// The user object's payload, which the driver passes to [`end_graph`].
struct GraphDestructor {
    is_gone: Arc<AtomicBool>,
    release: LastRelease,
}

impl CaptureResources {
    /// Attaches a user object to the capture's graph. The context keeps the result, and the result
    /// keeps the context, until the driver reports that the graph, its executable copies and their
    /// launches are all gone.
    pub fn attach(context: &Arc<Context>, capture: Capture) -> Result<Arc<Mutex<Self>>> {
        let Capture::Active { graph, .. } = capture else {
            return Err(captured(
                "nothing can be queued after an error, or on the default stream,",
            ));
        };
        let (driver, what) = (&context.driver, "joining a capture");
        let is_gone = Arc::new(AtomicBool::new(false));
        let destructor = Box::into_raw(Box::new(GraphDestructor {
            is_gone: Arc::clone(&is_gone),
            release: LastRelease::of(context),
        }));
        // SAFETY: the destructor is given the box that was made for it.
        let object = driver.get(what, Handle::NULL, |api, object| unsafe {
            (api.cuUserObjectCreate)(object, destructor.cast(), end_graph, 1, NO_DESTRUCTOR_SYNC)
        })?;
        // SAFETY: the graph lives while its capture does, and takes a reference of its own.
        let retained = driver.call(what, |api| unsafe {
            (api.cuGraphRetainUserObject)(graph, object, 1, 0)
        });
        // SAFETY: this is the reference that the object was made with.
        driver.release(what, |api| unsafe { (api.cuUserObjectRelease)(object, 1) });
        retained?;

        let memory = Default::default();
        let resources = Arc::new(Mutex::new(Self {
            dependencies: CaptureDependencies { capture, memory },
            buffers: WorkBuffers::default(),
        }));
        let held = (Arc::clone(&resources), Arc::clone(context));
        context.deferred.add(move || {
            let _ = &held;
            is_gone.load(SeqCst)
        });
        Ok(resources)
    }
}

/// The driver calls this on a thread of its own, where no driver call is allowed.
extern "C" fn end_graph(destructor: *mut c_void) {
    // SAFETY: `attach` made the pointer from a box, and the driver calls this once.
    let destructor = unsafe { Box::from_raw(destructor.cast::<GraphDestructor>()) };
    destructor.is_gone.store(true, SeqCst);
    destructor.release.start_if_closed();
}
