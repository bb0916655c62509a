//! An executable CUDA graph that runs a list of launches one after another.

use std::sync::Arc;

use super::api::{Handle, KernelNode};
use super::commands::Commands;
use super::driver::Driver;
use super::stream::StreamRef;
use crate::Result;
use crate::heap::vec_with_room;

pub struct GraphExec {
    /// The launches that the graph performs.
    pub commands: Commands,
    executable: Handle,
    /// Kept, since an update names one of its nodes.
    graph: Handle,
    nodes: Vec<Handle>,
    driver: Arc<Driver>,
}

impl GraphExec {
    /// # Safety
    /// The commands' functions stay loaded in the driver's context while the result lives.
    pub unsafe fn build(driver: &Arc<Driver>, commands: &Commands) -> Result<Self> {
        let (what, none) = ("building a graph", Handle::NULL);
        let mut exec = Self {
            commands: commands.try_clone()?,
            executable: none,
            graph: none,
            nodes: vec_with_room(commands.len())?,
            driver: Arc::clone(driver),
        };
        // SAFETY: the pointer is to a handle.
        exec.graph = driver.get(what, none, |api, graph| unsafe {
            (api.cuGraphCreate)(graph, 0)
        })?;
        for (command, arguments) in commands.iter() {
            let mut addresses = command.addresses(arguments);
            let kernel = KernelNode::new(command.function, command.shape, &mut addresses);
            let (last, count) = exec
                .nodes
                .last()
                .map_or((std::ptr::null(), 0), |last| (last, 1));
            // SAFETY: the dependency is a node of this graph, and the arguments are the function's.
            let node = driver.get(what, none, |api, node| unsafe {
                (api.cuGraphAddKernelNode)(node, exec.graph, last, count, &kernel)
            })?;
            exec.nodes.push(node);
        }
        // SAFETY: the graph is alive, and the pointer is to a handle.
        exec.executable = driver.get(what, none, |api, executable| unsafe {
            (api.cuGraphInstantiateWithFlags)(executable, exec.graph, 0)
        })?;
        Ok(exec)
    }

    /// Updates the nodes that differ from `commands`, which has the same kernels. Launches that are
    /// already queued are not affected. It consumes the graph, since a failure may leave it half
    /// updated.
    pub fn updated(mut self, commands: &Commands) -> Result<Self> {
        let pairs = commands.iter().zip(self.commands.iter());
        for (((command, arguments), (old, old_arguments)), &node) in pairs.zip(&self.nodes) {
            if (command.shape, arguments) != (old.shape, old_arguments) {
                let mut addresses = command.addresses(arguments);
                let kernel = KernelNode::new(command.function, command.shape, &mut addresses);
                // SAFETY: the node is of this graph, and the arguments are the function's.
                self.driver.call("updating a graph", |api| unsafe {
                    (api.cuGraphExecKernelNodeSetParams)(self.executable, node, &kernel)
                })?;
            }
        }
        self.commands.copy_from(commands);
        Ok(self)
    }

    /// # Safety
    /// As [`Commands::launch_each`].
    pub unsafe fn launch(&self, stream: StreamRef<'_>) -> Result<()> {
        // SAFETY: the caller's promise.
        self.driver.call("launching a graph", |api| unsafe {
            (api.cuGraphLaunch)(self.executable, stream.handle)
        })
    }
}

impl Drop for GraphExec {
    fn drop(&mut self) {
        let api = self.driver.api;
        for (handle, destroy) in [
            (self.executable, api.cuGraphExecDestroy),
            (self.graph, api.cuGraphDestroy),
        ] {
            if handle != Handle::NULL {
                // SAFETY: it is ours, and the driver lets queued launches finish.
                self.driver
                    .release("destroying a graph", |_| unsafe { destroy(handle) });
            }
        }
    }
}
