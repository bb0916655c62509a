//! Cases for the solvers' kernels.

use cudarc::driver::sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
use cudarc::driver::{DevicePtr, DeviceRepr, LaunchConfig, PushKernelArg};
use glass_core::{Batch, Layout, Stream};
use glass_l3::Triangle;
use glass_ptx::catalogue::l3::blocked::PANEL_START;
use glass_testkit::{TestScalar, Values};

use super::case::{Case, Outcome};
use super::vectors::Words;

#[derive(Clone, Copy)]
enum Routine {
    Potrf,
    Getrf,
    Posv,
    Potrs,
    Trsm(Triangle),
    Gesv,
    Getrs,
    GetrsTransposed,
    Inv,
}

use Routine::{Gesv, Getrf, Getrs, GetrsTransposed, Inv, Posv, Potrf, Potrs, Trsm};

impl Case<'_> {
    /// Packed, so that a stray access meets a neighbour or the buffer's end.
    fn matrices<T: TestScalar>(
        &mut self,
        s: &Stream,
        host: &[T],
        [rows, cols]: [usize; 2],
        count: usize,
    ) -> glass_core::Result<Batch<T>> {
        let layout = self.pick(&[
            Layout::col_major(rows, cols),
            Layout::col_major(rows, cols),
            Layout::row_major(rows, cols),
        ]);
        s.upload_batch(host, layout, count)
    }

    /// A few members fail, have a pivot with no usable reciprocal, or have pivots that nearly tie.
    fn systems<T: TestScalar>(
        &mut self,
        s: &Stream,
        routine: Routine,
        [n, sides, count]: [usize; 3],
    ) -> Outcome {
        let mut a = self.rng.fill::<T>(n * n * count, Values::Uniform);
        for member in a.chunks_mut(n * n) {
            if matches!(routine, Potrf | Posv | Potrs) {
                member
                    .iter_mut()
                    .step_by(n + 1)
                    .for_each(|x| *x = *x + T::of(n as f64 + 1.0));
            }
            let (col, is_general) = (self.rng.below(n), matches!(routine, Getrf | Gesv | Inv));
            // Only an early column has candidates for its pivot in several warps.
            let is_tall = matches!(routine, Getrf) && n > 32;
            let col = if is_tall { col % 4 } else { col };
            match self.rng.below(if is_tall { 5 } else { 8 }) {
                0 => member[col * (n + 1)] = T::nan(),
                1 | 2 => member[col * (n + 1)] = T::infinity(),
                3 | 4 if is_general => {
                    (0..col).for_each(|j| member[j * n + j + 1..(j + 1) * n].fill(T::zero()));
                    let column = member[col * n..][..n].iter_mut();
                    column.for_each(|x| *x = T::of(1.25) + *x * T::of(1e-8));
                }
                _ => {}
            }
        }
        let b = self.rng.fill::<T>(n * sides * count, Values::Uniform);
        let (mut a, mut b) = (
            self.matrices(s, &a, [n, n], count)?,
            self.matrices(s, &b, [n, sides], count)?,
        );
        let pivots = Vec::from_iter(
            (0..n * count).map(|_| (self.rng.below(4 * n * n + 1) / (4 * n)) as u32),
        );
        let (mut pivots, mut info) = (s.upload(&pivots)?, s.upload(&vec![u32::MAX; count])?);
        match routine {
            Potrf => glass_l3::potrf_batched(s, a.view_mut(), &mut info),
            Getrf => glass_l3::getrf_batched(s, a.view_mut(), &mut pivots, &mut info),
            Posv => glass_l3::posv_batched(s, a.view_mut(), b.view_mut(), &mut info),
            Potrs => glass_l3::potrs_batched(s, a.view(), b.view_mut()),
            Trsm(triangle) => glass_l3::trsm_batched(s, triangle, a.view(), b.view_mut()),
            Gesv => glass_l3::gesv_batched(s, a.view_mut(), &mut pivots, b.view_mut(), &mut info),
            Getrs => glass_l3::getrs_batched(s, a.view(), &pivots, b.view_mut()),
            GetrsTransposed => {
                glass_l3::getrs_transposed_batched(s, a.view(), &pivots, b.view_mut())
            }
            Inv => glass_l3::inv_batched(s, a.view(), b.view_mut(), &mut info),
        }?;
        let words = [s.download(&pivots)?, s.download(&info)?].concat();
        let numbers = [s.download(a.buffer())?, s.download(b.buffer())?].concat();
        Ok([bytemuck::cast_slice(&words), bytemuck::cast_slice(&numbers)].concat())
    }
}

/// The device has one SM, so counts of up to 140 reach every size of team.
pub fn any<T: TestScalar>(case: &mut Case) -> Outcome {
    let triangles = [Trsm(Triangle::Lower), Trsm(Triangle::UnitUpper)];
    let family = case.kernel.symbol.split('_').next();
    let routine = match family {
        Some("triangular") => case.pick(&triangles),
        Some("cholesky") => case.pick(&[Posv, Posv, Potrs]),
        Some("lu") if case.kernel.symbol.starts_with("lu_transposed") => GetrsTransposed,
        _ => case.pick(&[Gesv, Gesv, Getrs, Inv]),
    };
    let [n, sides, count] = match case.rng.below(8) {
        0 => [case.between(1, 9), 1, case.between(65, 140)],
        1 => [
            case.between(1, 5),
            case.between(33, 70),
            case.between(1, 20),
        ],
        // So many members that a block takes all of one's right-hand sides, in two rounds.
        3 if matches!(routine, Trsm(_) | GetrsTransposed) => [case.between(1, 3), 130, 9],
        2 => [case.between(10, 14), 1, case.between(17, 36)],
        _ => [case.between(1, 13), case.between(1, 3), case.between(1, 6)],
    };
    // A long batch of inverses has other kernels.
    let [sides, count] = if matches!(routine, Inv) {
        [n, count.min(256 / n)]
    } else {
        [sides, count]
    };
    case.systems::<T>(&case.rig.stream, routine, [n, sides, count])
}

/// With no shared memory for whole systems, even the smallest is blocked.
pub fn blocked<T: TestScalar>(case: &mut Case) -> Outcome {
    let trsm = case.pick(&[
        Trsm(Triangle::Lower),
        Trsm(Triangle::Lower),
        Trsm(Triangle::UnitUpper),
    ]);
    let [short, long] = [case.between(1, 32), case.between(57, 66)];
    let (any, count) = (case.pick(&[short, short, long]), case.between(1, 2));
    // A panel of 8 columns and 47 rows, and no whole system of 33.
    let narrow = PANEL_START + 48 * 8 * size_of::<T>() as u32;
    let (routine, sizes, limit) = match case.kernel.symbol.rsplit_once('_').unwrap().0 {
        "cholesky_panel" if any == long => (Potrf, [long, 0, 1], u32::MAX),
        "cholesky_panel" => (Potrf, [short, 0, count], 0),
        "mark_failure" => (Potrf, [any.min(35), 0, 3], 0),
        "lu_panel" if any == long => (Getrf, [long, 0, 1], u32::MAX),
        "lu_panel" => (Getrf, [case.between(33, 38), 0, 1], narrow),
        "lu_in_place" if any == long => (Getrf, [long, 0, 1], 0),
        "lu_in_place" => (Getrf, [case.between(1, 8), 0, count], 0),
        "substitute_one" => (trsm, [any, 1, count], 0),
        "substitute_group" => (trsm, [any, case.between(2, 6), count], 0),
        "substitute_many" => (trsm, [short, case.between(32, 70), 1], 0),
        "swapped_identity" => (Inv, [short % 10 + 1, short % 10 + 1, 3], 0),
        _ => match case.rng.below(4) {
            0 => (Gesv, [case.between(1, 10), 1, 3], 0),
            1 => (Getrs, [case.between(1, 4), case.between(260, 270), 1], 0),
            2 => (
                Getrs,
                [case.pick(&[short, long, 130]), case.between(1, 5), count],
                0,
            ),
            _ => (GetrsTransposed, [any, 1, count], 0),
        },
    };
    let stream = case.rig.device.clone().with_shared_limit(limit).stream()?;
    case.systems::<T>(&stream, routine, sizes)
}

/// Launches the kernel on one tile. Through the library, each shape of update takes a large system.
pub fn update<T: TestScalar>(case: &mut Case) -> Outcome {
    let tile = case.kernel.tile[0] as usize;
    let [m, n] = [(); 2].map(|()| {
        let ragged = case.between(1, tile);
        case.pick(&[tile, tile, ragged, ragged.next_multiple_of(4)])
    });
    let (k, triangle) = (
        case.pick(&[3, 16, 20, 36, 83, 100]),
        case.pick(&[0, 0, 1, -1i32]),
    );
    let stream = case.rig.context.default_stream();
    // `Batch`: the sizes, the counts, three operands, and no index list.
    let mut batch = vec![m as u64, n as u64, k as u64, 1, 1];
    let mut buffers = Vec::new();
    for (rows, cols, may_be_row_major) in [(m, k, true), (k, n, true), (m, n, false)] {
        let values = case.rng.fill::<T>(rows * cols, Values::Uniform);
        let buffer = stream.clone_htod(bytemuck::cast_slice::<_, u8>(&values))?;
        let is_row_major = may_be_row_major && case.pick(&[false, true]);
        let strides = if is_row_major { [cols, 1] } else { [1, rows] }.map(|stride| stride as u64);
        batch.extend([buffer.device_ptr(&stream).0, strides[0], strides[1], 0, 0]);
        buffers.push(buffer);
    }
    batch.extend([0; 3]);
    let batch = Words::<23>(batch.try_into().unwrap());
    // A `Divisor` by 1 is the 32-bit words 1, 1 and 0. `Tiles` starts with three of them.
    let (tiles, by_one) = (
        Words([1 << 32 | 1, 1 << 32, 1, 1 << 32 | 1, 0, 0, 0]),
        ByOne([1, 1, 0]),
    );

    let module = case.rig.context.load_module(case.ptx.into())?;
    let function = module.load_function(case.kernel.symbol)?;
    let shared_mem_bytes = case.kernel.shared_bytes;
    function.set_attribute(
        CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
        shared_mem_bytes as i32,
    )?;
    let shape = LaunchConfig {
        grid_dim: (1, 1, 1),
        block_dim: (case.kernel.threads, 1, 1),
        shared_mem_bytes,
    };
    let mut launch = stream.launch_builder(&function);
    // SAFETY: there is an argument for each parameter, and the emulator checks every access.
    unsafe {
        launch
            .arg(&batch)
            .arg(&tiles)
            .arg(&by_one)
            .arg(&triangle)
            .launch(shape)
    }?;
    Ok(stream.clone_dtoh(&buffers[2])?)
}

#[repr(transparent)]
struct ByOne([u32; 3]);

// SAFETY: it is plain numbers.
unsafe impl DeviceRepr for ByOne {}

pub fn inverse<T: TestScalar>(case: &mut Case) -> Outcome {
    let rows = case.kernel.tile[0] as usize;
    let n = rows - case.rng.below(if rows == 6 || rows == 8 { 2 } else { 4 });
    let count = 256 / n + case.between(1, 9);
    case.systems::<T>(&case.rig.stream, Inv, [n, n, count])
}
