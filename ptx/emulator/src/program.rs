//! A decoded module: what `decode` makes and `exec` runs.

use smallvec::SmallVec;

use crate::lanes::{Lanewise, Register};
use crate::memory::{Layout, Space};
use crate::signature::Signature;
use crate::syntax::{Header, LaunchBounds, Type};

pub(crate) struct Program {
    pub header: Header,
    pub globals: Vec<Global>,
    pub kernels: Vec<Kernel>,
}

/// A `.global` or `.const` variable.
pub(crate) struct Global {
    pub name: String,
    pub size: usize,
    pub is_const: bool,
    /// Its first bytes; the rest are zero.
    pub initial: Vec<u8>,
    /// Offsets of 64-bit words, each with the global whose address is added to it.
    pub pointers: Vec<(usize, usize)>,
}

pub(crate) struct Kernel {
    pub signature: Signature,
    pub bounds: LaunchBounds,
    /// Ends with an exit, and every branch stays inside it.
    pub code: Vec<Instruction>,
    pub register_count: usize,
    /// The most 32-bit values that are live at once.
    pub register_pressure: u32,
    /// Registers that no instruction writes.
    pub presets: Vec<(Register, Preset)>,
    pub parameters: Layout,
    pub shared: Layout,
    pub local: Layout,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Preset {
    Constant(u64),
    /// The address of a module's variable, plus an offset.
    Global(usize, u64),
    Thread(usize),
    BlockSize(usize),
    Block(usize),
    GridSize(usize),
    Lane,
    Warp,
    /// The lanes below, equal to and above the reader, as asked.
    LaneMask([bool; 3]),
    Multiprocessor,
    Multiprocessors,
    DynamicSharedSize,
}

pub(crate) type Registers = SmallVec<[Register; 4]>;

pub(crate) struct Instruction {
    pub op: Op,
    /// A predicate, and the value that it must have.
    pub guard: Option<(Register, bool)>,
    pub outputs: Registers,
    pub inputs: Registers,
    pub line: u32,
    /// Among a warp's divergent paths the lowest rank runs first, which makes them meet again.
    pub rank: u32,
    /// False for the later steps of a PTX instruction that takes several.
    pub counted: bool,
}

pub(crate) enum Op {
    Compute(Lanewise),
    /// A `Compute` that the counters single out.
    MultiplyAdd(Lanewise),
    /// The inputs are the base address, then the values.
    Memory(Access),
    /// The source side of `cp.async`. The inputs are the base address and the bytes to read.
    ReadForCopy(Access),
    CommitCopies,
    AwaitCopies {
        but_groups: u64,
    },
    Fence(Scope),
    Branch(usize),
    Exit,
    Trap,
    FailAssertion,
    /// The inputs are the barrier's number, the thread count (0 for all) and the predicate.
    Barrier(Barrier),
    /// The first input is the member mask.
    Collective(Collective),
    ActiveMask,
    Clock,
}

/// Where control may go after the instruction at `pc`.
pub(crate) fn successors(code: &[Instruction], pc: usize) -> impl Iterator<Item = usize> {
    let (target, continues) = match code[pc].op {
        Op::Branch(target) => (Some(target), false),
        Op::Exit | Op::Trap | Op::FailAssertion => (None, false),
        _ => (None, true),
    };
    let next = (continues || code[pc].guard.is_some()).then_some(pc + 1);
    next.into_iter().chain(target)
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scope {
    Block,
    Device,
}

/// What an atomic stores, from the old value and its operands.
pub(crate) type Update = Box<dyn Fn(u64, u64, u64) -> u64 + Send + Sync>;

pub(crate) enum Action {
    Load,
    Store,
    Atomic(Update),
}

pub(crate) struct Access {
    pub action: Action,
    pub space: Space,
    pub ty: Type,
    pub elements: usize,
    pub offset: u64,
    /// Atomic, volatile or relaxed: two strong accesses do not race within their scope.
    pub strong: Option<Scope>,
    pub acquires: bool,
    pub releases: bool,
    /// Through the read-only cache, which does not see this launch's stores.
    pub non_coherent: bool,
    /// A store that is not complete until its thread waits for it.
    pub asynchronous: bool,
}

impl Access {
    pub const WIDEST: usize = 16;

    pub fn plain(action: Action, space: Space, ty: Type, elements: usize) -> Self {
        Self {
            action,
            space,
            ty,
            elements,
            offset: 0,
            strong: None,
            acquires: false,
            releases: false,
            non_coherent: false,
            asynchronous: false,
        }
    }

    pub fn width(&self) -> usize {
        self.ty.size() * self.elements
    }

    pub fn reads(&self) -> bool {
        !matches!(self.action, Action::Store)
    }

    pub fn writes(&self) -> bool {
        !matches!(self.action, Action::Load)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Barrier {
    pub waits: bool,
    /// Every thread must come by this very instruction.
    pub aligned: bool,
    pub tally: Option<PredicateReduction>,
}

/// What to make of one predicate from each thread.
#[derive(Clone, Copy)]
pub(crate) enum PredicateReduction {
    All,
    Any,
    Uniform,
    Count,
}

impl PredicateReduction {
    pub fn of(self, ayes: u32, voters: u32) -> u64 {
        match self {
            Self::All => (ayes == voters).into(),
            Self::Any => (ayes > 0).into(),
            Self::Uniform => (ayes == 0 || ayes == voters).into(),
            Self::Count => ayes.into(),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Shuffle {
    Up,
    Down,
    Butterfly,
    Index,
}

pub(crate) enum Collective {
    Sync,
    Shuffle(Shuffle),
    Vote(PredicateReduction),
    Ballot,
    MatchAny(Type),
    MatchAll(Type),
    Reduce(Update),
    /// The further inputs are the fragments of A, B and C.
    Mma(Mma),
}

/// A product of `8 * row_groups` rows, 8 columns and a depth of `4 * steps`.
pub(crate) struct Mma {
    pub row_groups: usize,
    pub steps: usize,
    pub multiply_add: Lanewise,
}

impl Mma {
    /// How many elements of A, B and C each lane holds.
    pub fn fragments(&self) -> [usize; 3] {
        [
            self.row_groups * self.steps,
            self.steps,
            2 * self.row_groups,
        ]
    }
}
