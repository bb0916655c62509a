//! Cases for the level 3 kernels.

use cudarc::driver::{LaunchConfig, PushKernelArg};
use glass_core::backend::tuning::{Choice, Problem};
use glass_core::{BatchMut, BatchRef, Buffer, Layout};
use glass_l3::{IndexList, Operation};
use glass_ptx::catalogue::l3::{elements, small};
use glass_testkit::TestScalar;

use super::case::{Case, Outcome};

const PANEL: usize = elements::PANEL as usize;

/// How an operand must lie.
#[derive(Clone, Copy, Default)]
struct Form {
    by_rows: Option<bool>,
    /// Whether its lines must be aligned vectors, or must not.
    in_vectors: Option<bool>,
}

impl Form {
    const OUTPUT: Self = Self {
        by_rows: Some(false),
        in_vectors: None,
    };

    /// What a tile kernel's symbol asks of A (0) or B (1).
    fn for_kernel(symbol: &str, operand: usize) -> Self {
        let loader = symbol.split('_').nth(2 + operand).unwrap_or_default();
        Self {
            by_rows: ["vector", "transposed"]
                .contains(&loader)
                .then_some((loader == "transposed") == (operand == 0)),
            in_vectors: ["vector", "any"]
                .contains(&loader)
                .then_some(loader == "vector"),
        }
    }
}

/// A batch in a buffer that has no slack at its end.
struct Stored<T: TestScalar> {
    buffer: Buffer<T>,
    offset: usize,
    layout: Layout,
    counts: [usize; 2],
    strides: [usize; 2],
}

impl<T: TestScalar> Stored<T> {
    fn view(&self) -> glass_core::Result<BatchRef<'_, T>> {
        BatchRef::nested(
            self.buffer.slice(self.offset..)?,
            self.layout,
            self.counts,
            self.strides,
        )
    }

    fn view_mut(&mut self) -> glass_core::Result<BatchMut<'_, T>> {
        BatchMut::nested(
            self.buffer.slice_mut(self.offset..)?,
            self.layout,
            self.counts,
            self.strides,
        )
    }
}

impl Case<'_> {
    /// In the form asked for, packed or with gaps.
    fn stored<T: TestScalar>(
        &mut self,
        [rows, cols]: [usize; 2],
        counts: [usize; 2],
        form: Form,
    ) -> glass_core::Result<Stored<T>> {
        let by_rows = form.by_rows.unwrap_or_else(|| self.rng.below(2) == 0);
        let (line, lines) = if by_rows { (cols, rows) } else { (rows, cols) };
        let odd = usize::from(form.in_vectors != Some(true));
        let [offset, padding, gap] = [(); 3].map(|()| self.pick(&[0, 0, 0, 0, odd, 4]));
        let offset = offset | usize::from(form.in_vectors == Some(false));
        let layout = if by_rows {
            Layout::row_major(rows, cols)
        } else {
            Layout::col_major(rows, cols)
        };
        let span = ((line + padding) * lines).saturating_sub(padding);
        let strides = [(span + gap) * counts[1] + gap, span + gap];
        let len = offset + (counts[0] - 1) * strides[0] + (counts[1] - 1) * strides[1] + span;
        Ok(Stored {
            buffer: self.buffer(len)?,
            offset,
            layout: layout.with_ld(line + padding),
            counts,
            strides,
        })
    }

    /// Sets a table that makes this choice for every form of call.
    fn choose<T>(&self, choice: Choice, sizes: [usize; 3], count: usize) -> glass_core::Result<()> {
        let mut table = self.rig.device.empty_tuning()?;
        for operation in Operation::ALL {
            let problem = Problem {
                operation: operation.word(),
                element_bytes: size_of::<T>(),
                shape: sizes,
                count,
            };
            table.insert(problem, choice.clone());
        }
        self.rig.device.set_tuning(table);
        Ok(())
    }

    /// Runs a strided or an indexed batch under a table that makes this choice.
    fn products<T: TestScalar>(
        &mut self,
        choice: Choice,
        sizes @ [m, n, k]: [usize; 3],
        counts: [usize; 2],
        by_index: bool,
    ) -> Outcome {
        let count = counts[0] * counts[1];
        self.choose::<T>(choice, sizes, count)?;

        let counts = if by_index { [1, count] } else { counts };
        let forms = [0, 1].map(|operand| Form::for_kernel(self.kernel.symbol, operand));
        let mut a = self.stored::<T>([m, k], counts, forms[0])?;
        let b = self.stored([k, n], counts, forms[1])?;
        let mut c = self.stored([m, n], counts, Form::OUTPUT)?;
        if self.rng.below(4) == 0 {
            a.strides = [0, 0];
        }
        let (alpha, beta) = (T::of(1.5), T::of(self.pick(&[0.0, 0.75])));
        let (stream, [a, b], out) = (&self.rig.stream, [a.view()?, b.view()?], c.view_mut()?);
        if by_index {
            let products = self.between(1, 3 * count);
            let [x, y, z] =
                [(); 3].map(|()| Vec::from_iter((0..products).map(|_| self.rng.below(count))));
            let list = IndexList::new(stream, &x, &y, &z)?;
            glass_l3::gemm_batched_indexed(stream, alpha, a, b, beta, out, &list)?;
        } else {
            glass_l3::gemm_batched(stream, alpha, a, b, beta, out)?;
        }
        self.bits(&c.buffer)
    }

    fn chains<T: TestScalar>(&mut self, size: usize, counts: [usize; 2]) -> Outcome {
        let links = self.stored::<T>([size; 2], counts, Form::default())?;
        let mut out = self.stored([size; 2], counts, Form::OUTPUT)?;
        glass_l3::chain_prefixes(&self.rig.stream, links.view()?, out.view_mut()?)?;
        self.bits(&out.buffer)
    }

    /// Four matrices, on two axes that cannot be taken as one.
    fn on_two_axes<T: TestScalar>(&mut self, shape: [usize; 2]) -> glass_core::Result<Stored<T>> {
        let mut stored = self.stored::<T>(shape, [2, 2], Form::OUTPUT)?;
        let member = stored.strides[1];
        stored.strides = [member, 3 * member];
        stored.buffer = self.buffer(stored.offset + 5 * member)?;
        Ok(stored)
    }

    /// A product with no terms.
    fn scaled_outputs<T: TestScalar>(&mut self, [m, n]: [usize; 2]) -> Outcome {
        let [a, b] = [[m, 0], [0, n]].map(|shape| self.stored::<T>(shape, [2, 2], Form::default()));
        let mut c = self.on_two_axes::<T>([m, n])?;
        let (factor, stream) = (T::of(0.75), &self.rig.stream);
        glass_l3::gemm_batched(
            stream,
            factor,
            a?.view()?,
            b?.view()?,
            factor,
            c.view_mut()?,
        )?;
        self.bits(&c.buffer)
    }

    /// With no shared memory, an inverse is blocked, and factors a copy of its matrices.
    fn blocked_inverses<T: TestScalar>(&mut self, n: usize) -> Outcome {
        let (a, mut out) = (self.on_two_axes::<T>([n, n])?, self.on_two_axes([n, n])?);
        let stream = self.rig.device.clone().with_shared_limit(0).stream()?;
        let mut info = stream.zeros::<u32>(4)?;
        glass_l3::inv_batched(&stream, a.view()?, out.view_mut()?, &mut info)?;
        self.bits(&out.buffer)
    }

    /// The counts of a few products, on one axis or two.
    fn few(&mut self) -> [usize; 2] {
        self.pick(&[[1, 1], [1, 1], [1, 1], [1, 2], [2, 2]])
    }
}

pub fn tile<T: TestScalar>(case: &mut Case) -> Outcome {
    // A whole tile takes the unguarded paths, and a ragged one the others.
    let [m, n] = [0, 1].map(|operand| {
        let side = case.kernel.tile[operand] as usize;
        let ragged = case.between(1, side);
        let vectors = ragged.next_multiple_of(4).min(side);
        let in_vectors = Form::for_kernel(case.kernel.symbol, operand).in_vectors == Some(true);
        case.pick(&[side, vectors, if in_vectors { vectors } else { ragged }])
    });
    // Enough to go once round the ring of stages.
    let long = match case.kernel.tile {
        [4, 1] => 900,
        _ if m * n <= 2048 => 164,
        _ => 84,
    };
    let (k, counts) = match case.rng.below(24) {
        0 => (PANEL + 1, [1, 1]),
        1..8 => (case.pick(&[long, long - 1]), [1, 1]),
        _ => (case.pick(&[3, 13, 20, 36]), case.few()),
    };
    let (name, by_index) = (
        case.kernel.symbol.split('_').nth(1).unwrap(),
        k < 40 && case.rng.below(4) == 0,
    );
    case.products::<T>(
        Choice::new(&format!("{name}_whole"), &[]),
        [m, n, k],
        counts,
        by_index,
    )
}

pub fn tensor_test(case: &mut Case) -> Outcome {
    let stream = case.rig.context.default_stream();
    let mut verdict = stream.alloc_zeros::<u8>(4)?;
    let function = case
        .rig
        .context
        .load_module(case.ptx.into())?
        .load_function(case.kernel.symbol)?;
    let shape = LaunchConfig {
        grid_dim: (1, 1, 1),
        block_dim: (case.kernel.threads, 1, 1),
        shared_mem_bytes: 0,
    };
    // SAFETY: the kernel takes the address of its verdict, and the emulator checks every access.
    unsafe {
        stream
            .launch_builder(&function)
            .arg(&mut verdict)
            .launch(shape)
    }?;
    Ok(stream.clone_dtoh(&verdict)?)
}

pub fn direct<T: TestScalar>(case: &mut Case) -> Outcome {
    if case.kernel.symbol.contains("warps") {
        let (sizes, counts) = ([9, 3, 32].map(|most| case.between(1, most)), [1, 2]);
        return case.products::<T>(Choice::new("terms", &[]), sizes, counts, false);
    }
    let most: usize = case.kernel.symbol.split('_').nth(1).unwrap().parse()?;
    let ([m, n], k) = (
        [(); 2].map(|()| case.between(1, 25)),
        case.between(most - 7, most),
    );
    let counts = [1, case.pick(&[1, 2, 3, (300 / (m * n)).clamp(1, 70)])];
    case.products::<T>(Choice::new("elements", &[]), [m, n, k], counts, false)
}

pub fn elements<T: TestScalar>(case: &mut Case) -> Outcome {
    let ([m, n], counts) = ([(); 2].map(|()| case.between(1, 5)), case.few());
    if case.kernel.symbol.starts_with("copy") {
        let chains = case.between(1, 3);
        return match case.rng.below(3) {
            0 => case.chains::<T>(33 + m, [chains, 1]),
            1 => case.chains::<T>(130, [1, 1]),
            _ => case.blocked_inverses::<T>(n),
        };
    }
    if counts == [2, 2] && case.rng.below(2) == 0 {
        return case.scaled_outputs::<T>([m, n]);
    }
    let k = case.pick(&[0, 1, 1, 2, 7, 33]) * PANEL;
    let counts = if k > PANEL { [1, 1] } else { counts };
    let by_index = k == 0 && case.rng.below(2) == 0;
    let sizes = [
        m.min(4),
        n.min(1 + usize::from(k <= PANEL)),
        k + usize::from(k > 0),
    ];
    case.products::<T>(Choice::new("4x1_split", &[]), sizes, counts, by_index)
}

pub fn small<T: TestScalar>(case: &mut Case) -> Outcome {
    let symbol = case.kernel.symbol;
    let mut size = || {
        let any = case.between(1, 18);
        case.pick(&[any, any, 4, 8, 12])
    };
    let [m, n, k] = [size(), size(), size()];
    // Only these show damage to an unrolled loop, whose work the loop after it would finish.
    let k = case.pick(&[k, k, 1, 2, 5]);
    // The emulated GPU has one SM, so a block takes as many products as it has room for.
    let counts = [
        case.pick(&[1, 1, 2]),
        case.between(1, (1500 / (m * n)).min(150)),
    ];
    if symbol.contains("chains") {
        let counts = case.pick(&[[counts[1].div_ceil(4), 3], [1, 2 + 4000 / (m * m).max(40)]]);
        return case.chains::<T>(m, counts);
    }
    let side = match symbol.contains("wide") {
        true => case.between(small::NARROW_TILE as usize + 1, small::WIDE_TILE as usize),
        false => case.between(1, small::NARROW_TILE as usize),
    };
    let choice = Choice::new(
        "small",
        &[("side", side as u32), ("threads", 64), ("kilobytes", 8)],
    );
    case.products::<T>(
        choice,
        [m.max(side), n, k],
        counts,
        symbol.contains("indexed"),
    )
}
