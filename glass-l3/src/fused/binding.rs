//! Checks a run's operands against their declarations, and says where each problem's elements are.

use std::fmt::Display;
use std::ptr;

use glass_core::backend::{Access, Generated};
use glass_core::{Error, Result, Stream, error};

use super::ir::{Declaration, Program, Role, Type};
use super::operands::{Element, Form, View};
use super::trace::describe;

pub const MOST_OPERANDS: usize = Generated::MOST_OPERANDS;

/// Element `(row, col)` of a problem's matrix at `index` is this many elements from `address`:
/// `member_offset(index, problem) + row * row_stride + col * col_stride`. Strides are signed, and wrap.
#[derive(Clone, Copy, Debug)]
pub struct Binding {
    pub element: Element,
    /// A plain number's bits, in place of any memory.
    pub value: Option<u64>,
    pub address: *mut u8,
    pub row_stride: usize,
    pub col_stride: usize,
    pub index_stride: usize,
    pub problem_stride: usize,
    /// For members on two axes that no two strides describe.
    pub nesting: Option<Nesting>,
    /// An index is in range if it is below this.
    pub limit: u32,
}

/// Member `m`, which is `index * members_per_index + problem * problem_stride`, is at
/// `m / inner * strides[0] + m % inner * strides[1]`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Nesting {
    pub members_per_index: usize,
    pub inner: usize,
    pub strides: [usize; 2],
}

impl Binding {
    const UNUSED: Self = Self {
        element: Element::Real,
        value: None,
        address: ptr::null_mut(),
        row_stride: 0,
        col_stride: 0,
        index_stride: 0,
        problem_stride: 0,
        nesting: None,
        limit: 0,
    };

    #[inline(always)]
    pub fn member_offset(&self, index: usize, problem: usize) -> usize {
        let dot = |a: [usize; 2], b: [usize; 2]| {
            (a[0].wrapping_mul(b[0])).wrapping_add(a[1].wrapping_mul(b[1]))
        };
        let Some(nesting) = self.nesting else {
            return dot([index, problem], [self.index_stride, self.problem_stride]);
        };
        let member = dot(
            [index, problem],
            [nesting.members_per_index, self.problem_stride],
        );
        let start = dot(
            [member / nesting.inner, member % nesting.inner],
            nesting.strides,
        );
        start.wrapping_add(index.wrapping_mul(self.index_stride))
    }
}

/// A run's operands, checked. For each problem below `count` and each index in range, every element of
/// the declared shape is in its operand's memory. What one problem writes, no other touches.
pub struct Bound<'a> {
    pub count: u32,
    bindings: [Binding; MOST_OPERANDS],
    len: usize,
    accesses: [Access<'a>; MOST_OPERANDS],
    accesses_len: usize,
}

// SAFETY: a run's threads read the bindings, write problems of their own, and do not use the accesses.
unsafe impl Sync for Bound<'_> {}

impl<'a> Bound<'a> {
    pub const EMPTY: Self = Self {
        count: 0,
        bindings: [Binding::UNUSED; MOST_OPERANDS],
        len: 0,
        accesses: [Access::NONE; MOST_OPERANDS],
        accesses_len: 0,
    };

    pub fn bindings(&self) -> &[Binding] {
        &self.bindings[..self.len]
    }

    pub fn accesses(&self) -> &[Access<'a>] {
        &self.accesses[..self.accesses_len]
    }

    /// Fills an empty value, which is too large to return cheaply. `call` is what errors start with.
    pub fn bind(
        &mut self,
        call: &str,
        stream: &Stream,
        program: &Program,
        views: &[View<'a>],
    ) -> Result<()> {
        let declared = &program.operands;
        if views.len() != declared.len() {
            return Err(wrong_number(call, declared, views.len()));
        }
        for (declaration, view) in declared.iter().zip(views) {
            check(call, declaration, view)?;
            if let Some(access) = view.access {
                stream.check_all(call, &[&declaration.name], [access])?;
                self.accesses[self.accesses_len] = access;
                self.accesses_len += 1;
            }
        }
        self.count = problem_count(call, declared, views)?;
        self.len = views.len();
        for ((binding, declaration), view) in self.bindings.iter_mut().zip(declared).zip(views) {
            *binding = locate(declaration, view, self.count as usize);
        }
        Ok(())
    }
}

#[cold]
fn wrong_number(call: &str, declared: &[Declaration], given: usize) -> Error {
    let names: Vec<&str> = declared.iter().map(|operand| &*operand.name).collect();
    let (len, names) = (names.len(), names.join(", "));
    error!(
        Shape,
        "{call}: the kernel takes {len} operands ({names}) but was given {given}"
    )
}

fn check(call: &str, declaration: &Declaration, view: &View<'_>) -> Result<()> {
    let Declaration {
        ref name,
        role,
        ty,
        shape,
        is_written,
        ..
    } = *declaration;
    let refuse = |why: &dyn Display| Err(error!(Shape, "{call}: `{name}` {why}"));
    let (given, is_value) = (view.batch.first, view.access.is_none());
    match (ty, view.element) {
        _ if view.form == Form::Negative => return refuse(&"is given a negative integer"),
        (Type::Real, Element::U32 | Element::U64) => {
            return refuse(&"holds the kernel's floats, but is given integers");
        }
        (Type::Int, Element::Real) => return refuse(&"holds integers, but is given floats"),
        (Type::Int, Element::U64) if is_written => {
            return refuse(&"is written as u32, but is given u64");
        }
        _ => {}
    }
    if role == Role::Seed {
        return match is_value || (view.element == Element::U64 && view.len() == 1) {
            true => Ok(()),
            false => refuse(&"is a seed: pass a u64, or memory that holds one u64"),
        };
    }
    if is_written && !view.is_mutable {
        refuse(&"is written, so it needs `&mut` or a mutable view")
    } else if is_value && role != Role::Plain {
        refuse(&"is read by index, so it needs a batch and not a plain number")
    } else if given.cols != shape[1] || (given.rows != shape[0] && role != Role::Rows) {
        let given = match view.form {
            Form::Vector => "a vector".into(),
            Form::Matrix | Form::Batch => describe([given.rows, given.cols]),
            Form::Value(_) | Form::Negative => "a plain number".into(),
        };
        let shape = describe(shape);
        refuse(&format_args!("must be {shape} but is given {given}"))
    } else {
        Ok(())
    }
}

impl View<'_> {
    fn len(&self) -> usize {
        self.batch.count() * self.batch.first.rows * self.batch.first.cols
    }
}

/// Whether one value or matrix serves every problem.
fn is_for_all(declaration: &Declaration, view: &View<'_>) -> bool {
    match declaration.role {
        Role::Plain => !declaration.is_written && !matches!(view.form, Form::Vector | Form::Batch),
        Role::Steps(_) | Role::Rows => false,
        Role::Table | Role::Seed => true,
    }
}

fn problem_count(call: &str, declared: &[Declaration], views: &[View<'_>]) -> Result<u32> {
    let mut known: Option<(usize, &str)> = None;
    for (declaration, view) in declared.iter().zip(views) {
        let (name, members) = (&*declaration.name, view.batch.count());
        let count = match declaration.role {
            _ if is_for_all(declaration, view) => continue,
            Role::Steps(0) if members == 0 => continue,
            Role::Steps(steps) if members.checked_rem(steps as usize) != Some(0) => {
                return Err(error!(
                    Shape,
                    "{call}: `{name}` has {members} members, which is not {steps} steps for each problem"
                ));
            }
            Role::Steps(steps) => members / steps as usize,
            _ => members,
        };
        let (first, source) = *known.get_or_insert((count, name));
        if count != first {
            let advice = match count.min(first) {
                1 => {
                    ": to give every problem the same input, pass a `MatRef` or use `BatchRef::repeat`"
                }
                _ => "",
            };
            return Err(error!(
                Shape,
                "{call}: `{name}` is for {count} problems but `{source}` is for {first}{advice}"
            ));
        }
    }
    let (count, name) = known.unwrap_or_default();
    u32::try_from(count).map_err(|_| {
        let most = u32::MAX;
        error!(
            Overflow,
            "{call}: `{name}` is for {count} problems, and a run takes at most {most}"
        )
    })
}

fn locate(declaration: &Declaration, view: &View<'_>, count: usize) -> Binding {
    let batch = view.batch;
    let saturated = |limit: usize| u32::try_from(limit).unwrap_or(u32::MAX);
    // In members.
    let (by_index, by_problem, limit) = match declaration.role {
        Role::Table => (1, 0, saturated(batch.count())),
        Role::Steps(steps) => (count, 1, steps),
        Role::Rows => (0, 1, saturated(batch.first.rows)),
        _ => (0, usize::from(!is_for_all(declaration, view)), 1),
    };
    let mut binding = Binding {
        element: view.element,
        value: None,
        address: batch.first.ptr,
        row_stride: batch.first.row_stride,
        col_stride: batch.first.col_stride,
        index_stride: 0,
        problem_stride: by_problem,
        nesting: None,
        limit,
    };
    match (batch.spacing(), batch.counts[1], batch.strides) {
        (Some(spacing), ..) => {
            binding.index_stride = by_index.wrapping_mul(spacing);
            binding.problem_stride = by_problem.wrapping_mul(spacing);
        }
        (None, inner, strides) if [by_index, by_problem] == [inner, 1] => {
            [binding.index_stride, binding.problem_stride] = strides;
        }
        (None, inner, strides) => {
            binding.nesting = Some(Nesting {
                members_per_index: by_index,
                inner: inner.max(1),
                strides,
            });
        }
    }
    if declaration.role == Role::Rows {
        binding.index_stride = binding.row_stride;
    }
    let is_seed = declaration.role == Role::Seed;
    if let Form::Value(bits) = view.form {
        let saturates = declaration.ty == Type::Int && !is_seed;
        binding.value = Some(if saturates {
            bits.min(u32::MAX.into())
        } else {
            bits
        });
    }
    if is_seed || (binding.value.is_some() && declaration.ty == Type::Int) {
        binding.element = Element::U32;
    }
    if is_seed {
        // The low half comes first on a GPU and on every supported CPU.
        binding.row_stride = 1;
    }
    binding
}
