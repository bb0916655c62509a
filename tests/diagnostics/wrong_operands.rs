//! Calls that must not compile. Each `//~` is text that the compiler's errors must hold.

use glass_l3::fused::Kernel;
use glass_l3::{Batch, Buffer, Layout, MatMut, MatRef, Stream};

pub fn a_matrix_for_a_vector(s: &Stream, a: MatRef<'_, f32>, b: MatMut<'_, f32>) {
    //~ MatRef<'_, f32>` is not a vector
    //~ for a matrix, pass `.col(j)?`
    _ = glass_l1::sum(s, a);
    //~ MatMut<'_, f32>` is not a writable vector
    //~ for a `MatMut`, pass `.col(j)?`
    _ = glass_l1::fill(s, 0.0, b);
}

pub fn a_batch_for_memory(batch: &Batch<f32>) {
    //~ Batch<f32>` is not contiguous memory
    _ = MatRef::<f32>::new(batch, Layout::col_major(2, 2));
}

pub fn a_download_by_value(s: &Stream, x: Buffer<f32>) {
    //~ Buffer<f32>` cannot be downloaded
    _ = s.download(x);
}

pub fn kernel_operands(s: &Stream, k: &Kernel<f32>, x: &Buffer<f64>, y: &mut Batch<f32>) {
    //~ Buffer<f64>` cannot be an operand of a `Kernel<f32>`
    _ = k.run(s, (x, &mut *y));
    //~ operands are a tuple, and one alone is `(&mut x,)`
    _ = k.run(s, y);
}
