//! Graphs, built node by node or by capture.

use std::sync::Arc;

use super::kernels::{Arguments, kernel_call};
use super::{In, Out, call, freeing_call};
use crate::driver::capture::Mode;
use crate::driver::graph::{Graph, KernelCall, SharedGraph, Task, UserObject};
use crate::driver::handles::{self, Object};
use crate::driver::objects::Context;
use crate::driver::stream::Stream;
use crate::driver::thread;
use crate::error::{Result, Status, invalid};
use crate::exec::Shape;
use crate::lock;

/// `CU_GRAPH_USER_OBJECT_MOVE` and `CU_USER_OBJECT_NO_DESTRUCTOR_SYNC`.
const MOVE: u32 = 1;
const NO_DESTRUCTOR_SYNC: u32 = 1;

/// A `CUDA_KERNEL_NODE_PARAMS`, as far as both of its versions agree.
#[derive(Clone, Copy)]
#[repr(C)]
struct KernelNode {
    function: usize,
    shape: Shape,
    arguments: Arguments,
    extra: usize,
}

impl In<KernelNode> {
    fn call(&self) -> Result<KernelCall> {
        let node = self.get()?;
        kernel_call(node.function, node.shape, node.arguments, node.extra)
    }
}

#[unsafe(no_mangle)]
extern "C" fn cuGraphCreate(graph: Out<usize>, flags: u32) -> Status {
    call(|| match flags {
        0 => graph.fill(|| {
            let object = Object::Graph(SharedGraph::default());
            Ok(handles::insert(
                handles::fresh(),
                &Context::current()?,
                object,
            ))
        }),
        _ => invalid("the flags of cuGraphCreate must be 0"),
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuGraphDestroy(graph: usize) -> Status {
    freeing_call(|| handles::graph(graph).map(|_| handles::remove(graph)))
}

fn add_kernel(
    node: Out<usize>,
    graph: usize,
    dependencies: In<usize>,
    count: usize,
    kernel: In<KernelNode>,
) -> Status {
    call(|| {
        let (graph, task) = (handles::graph(graph)?.1, Task::Kernel(kernel.call()?));
        let dependencies = (0..count).map(|index| dependencies.nth(index));
        let dependencies = dependencies.collect::<Result<Vec<_>>>()?;
        node.fill(|| lock(&graph).add(handles::fresh(), task, &dependencies))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuGraphAddKernelNode(
    node: Out<usize>,
    graph: usize,
    dependencies: In<usize>,
    count: usize,
    kernel: In<KernelNode>,
) -> Status {
    add_kernel(node, graph, dependencies, count, kernel)
}

#[unsafe(no_mangle)]
extern "C" fn cuGraphAddKernelNode_v2(
    node: Out<usize>,
    graph: usize,
    dependencies: In<usize>,
    count: usize,
    kernel: In<KernelNode>,
) -> Status {
    add_kernel(node, graph, dependencies, count, kernel)
}

/// The flags are about allocations and priorities, which the emulator's graphs lack.
#[unsafe(no_mangle)]
extern "C" fn cuGraphInstantiateWithFlags(
    executable: Out<usize>,
    graph: usize,
    _flags: u64,
) -> Status {
    call(|| {
        let (context, source) = handles::graph(graph)?;
        context.check()?;
        let object = Object::Executable {
            copy: Graph::copy_of(&source),
            source: graph,
        };
        executable.fill(|| Ok(handles::insert(handles::fresh(), &context, object)))
    })
}

/// Launches that are already queued are not affected.
#[unsafe(no_mangle)]
extern "C" fn cuGraphExecDestroy(executable: usize) -> Status {
    freeing_call(|| handles::executable(executable).map(|_| handles::remove(executable)))
}

fn set_kernel(executable: usize, node: usize, kernel: In<KernelNode>) -> Status {
    call(|| {
        let (_, copy, source) = handles::executable(executable)?;
        // A node's handle dies with the graph that it was added to.
        handles::graph(source)?;
        let call = kernel.call()?;
        lock(&copy).set_kernel(node, call)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuGraphExecKernelNodeSetParams(
    executable: usize,
    node: usize,
    kernel: In<KernelNode>,
) -> Status {
    set_kernel(executable, node, kernel)
}

#[unsafe(no_mangle)]
extern "C" fn cuGraphExecKernelNodeSetParams_v2(
    executable: usize,
    node: usize,
    kernel: In<KernelNode>,
) -> Status {
    set_kernel(executable, node, kernel)
}

fn graph_for(stream: &Stream, executable: usize) -> Result<SharedGraph> {
    let (context, graph, _) = handles::executable(executable)?;
    stream.refuse_capture(
        Status::STREAM_CAPTURE_UNSUPPORTED,
        "a capture cannot take in a graph's launch",
    )?;
    match context.handle == stream.context.handle {
        true => context.check().map(|()| graph),
        false => invalid("the graph and the stream are of different contexts"),
    }
}

#[unsafe(no_mangle)]
extern "C" fn cuGraphUpload(executable: usize, stream: usize) -> Status {
    call(|| graph_for(&Stream::get(stream)?, executable).map(drop))
}

#[unsafe(no_mangle)]
extern "C" fn cuGraphLaunch(executable: usize, stream: usize) -> Status {
    call(|| {
        let stream = Stream::get(stream)?;
        let graph = graph_for(&stream, executable)?;
        stream.launch_graph(&lock(&graph))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuUserObjectCreate(
    object: Out<usize>,
    data: usize,
    destroy: Option<extern "C" fn(usize)>,
    references: u32,
    flags: u32,
) -> Status {
    call(|| match (destroy, references, flags) {
        (Some(destroy), 1, NO_DESTRUCTOR_SYNC) => object.fill(|| {
            let context = Context::current()?;
            let user = Object::User(Arc::new(UserObject { destroy, data }));
            Ok(handles::insert(handles::fresh(), &context, user))
        }),
        _ => invalid("the emulator's user objects have a destructor, one reference and the flag 1"),
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuUserObjectRelease(object: usize, references: u32) -> Status {
    freeing_call(|| match references {
        1 => handles::user_object(object).map(|_| handles::remove(object)),
        _ => invalid("the caller holds one reference"),
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuGraphRetainUserObject(
    graph: usize,
    object: usize,
    _references: u32,
    flags: u32,
) -> Status {
    call(|| {
        let (graph, user) = (handles::graph(graph)?.1, handles::user_object(object)?);
        lock(&graph).objects.push(user);
        if flags == MOVE {
            handles::remove(object);
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamBeginCapture_v2(stream: usize, mode: u32) -> Status {
    call(|| Stream::get(stream)?.begin_capture(Mode::from_number(mode)?))
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamEndCapture(stream: usize, graph: Out<usize>) -> Status {
    call(|| {
        graph.set(0)?;
        graph.set(Stream::get(stream)?.end_capture()?)
    })
}

/// Writes a `CUstreamCaptureStatus`, and gives the graph of a capture that is still valid.
fn capture_status(stream: usize, status: Out<u32>) -> Result<Option<usize>> {
    let (number, graph) = match Stream::get(stream)?.capture()? {
        None => (0, None),
        Some(capture) if capture.is_invalidated() => (2, None),
        Some(capture) => (1, Some(capture.handle)),
    };
    status.set(number).map(|()| graph)
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamIsCapturing(stream: usize, status: Out<u32>) -> Status {
    call(|| capture_status(stream, status).map(drop))
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamGetCaptureInfo_v2(
    stream: usize,
    status: Out<u32>,
    id: Out<usize>,
    graph: Out<usize>,
    dependencies: usize,
    count: usize,
) -> Status {
    call(|| {
        if (dependencies, count) != (0, 0) {
            return Err(Status::NOT_SUPPORTED
                .because("the emulator does not list a capture's dependencies"));
        }
        if let Some(handle) = capture_status(stream, status)? {
            // Either pointer may be null.
            let _ = (id.set(handle), graph.set(handle));
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuThreadExchangeStreamCaptureMode(mode: Out<u32>) -> Status {
    call(|| {
        let new = Mode::from_number(In(mode.0.cast_const()).get()?)?;
        mode.set(thread::with(|thread| std::mem::replace(&mut thread.capture_mode, new)) as u32)
    })
}
