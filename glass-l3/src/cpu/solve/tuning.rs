//! The thresholds and block sizes of the CPU's solvers. Those for small systems come from `posv` and `gesv` in
//! `glass-bench report` on a Zen 5, and those for large ones from its large systems on 16 cores of a Xeon.

/// The multiply-adds that one core gets through in a nanosecond, for each lane of a register.
pub const RATE_PER_LANE: usize = 2;
/// What starting on one system or on one register of right-hand sides takes.
pub const OVERHEAD_NANOS: usize = 20;
/// A thread's work is cut into tasks of this length, to make up for a thread that starts late.
pub const TASK_NANOS: usize = 4000;
pub const MOST_TASKS_PER_THREAD: usize = 8;

/// The most elements in a member of a compact batch.
pub const COMPACT_ELEMENTS: usize = 2560;
/// The same where the members are interleaved already, and one alone would use a part of each cache line.
pub const INTERLEAVED_COMPACT_ELEMENTS: usize = 12_000;
/// Cells of several registers hide the latency of divisions, while they fit in the first-level cache.
pub const DEEP_BYTES: usize = 24 << 10;
/// Up to these sizes, a matrix is factored where it lies, an element at a time.
pub const SCALAR_LU: usize = 14;
pub const SCALAR_CHOLESKY: usize = 16;
/// From this many right-hand sides, each gets a lane.
pub const MANY_COLUMNS: usize = 4;

/// From these rows, factorisations and substitutions are blocked.
pub const BLOCKED_LU_FROM: usize = 96;
pub const BLOCKED_CHOLESKY_FROM: usize = 192;
pub const BLOCKED_SUBSTITUTION_FROM: usize = 96;
/// The columns in a panel, below and from [`WIDE_PANEL_FROM`] rows. A wide panel's updates read and write the
/// matrix less often, but its diagonal block is solved with less SIMD.
pub const PANEL_COLUMNS: [usize; 2] = [32, 64];
pub const WIDE_PANEL_FROM: usize = 1200;
/// An LU panel is itself factored in blocks of this many columns.
pub const INNER_PANEL_COLUMNS: usize = 16;
/// A trailing update is cut into about this many tasks for each thread.
pub const UPDATE_TASKS_PER_THREAD: usize = 4;
/// The fewest rows of a panel that are worth a task.
pub const FEWEST_TASK_ROWS: usize = 64;
/// The rows in a diagonal block of a substitution: if the hardware must prefetch each of its columns, in a
/// mid-sized triangle, and in one of [`TALL_BLOCK_FROM`] rows.
pub const DIAGONAL_ROWS: [usize; 3] = [16, 32, 64];
pub const TALL_BLOCK_FROM: usize = 400;
/// The most right-hand sides that go through a blocked substitution together. The triangle is packed for each such block.
pub const SUBSTITUTION_COLUMNS: usize = 192;
/// The fewest that are worth a task of their own there.
pub const FEWEST_TASK_COLUMNS: usize = 8;
/// The elements of a triangle that are worth a task, where threads share its rows.
pub const LEAST_UPDATE_TASK: usize = 6000;
/// One large system keeps about one more thread busy for each this many rows.
pub const ROWS_PER_THREAD: usize = 128;
