//! ndarray's arrays of one, two and three axes. A batch's first axis counts its matrices.

use ndarray_0_17::{
    ArrayBase, ArrayRef, ArrayView, ArrayViewMut, Data, DataMut, Dimension, Ix1, Ix2, Ix3,
};

use super::convert;
use super::strided::Parts;
use crate::Scalar;

fn parts<T: Scalar, D: Dimension, const N: usize>(array: &ArrayRef<T, D>) -> Parts<T, N> {
    let (shape, strides) = (array.shape(), array.strides());
    let (shape, strides) = (
        std::array::from_fn(|i| shape[i]),
        std::array::from_fn(|i| strides[i]),
    );
    Parts::new(array.as_ptr(), shape, strides)
}

/// Taking a mutable view first makes a shared array copy itself, and so gives a writable pointer.
fn parts_mut<T: Scalar, D: Dimension, const N: usize>(array: &mut ArrayRef<T, D>) -> Parts<T, N> {
    parts(&array.view_mut())
}

macro_rules! arrays {
    ($($axes:ident => $shared:ident, $unique:ident;)+) => {$(
        convert! {
            [] ArrayView<'a, T, $axes> => $shared: |array| parts(&array);
            [] &'a ArrayRef<T, $axes> => $shared: |array| parts(array);
            [S: Data<Elem = T>] &'a ArrayBase<S, $axes> => $shared: |array| parts(array);
            [] ArrayViewMut<'a, T, $axes> => $unique: |mut array| parts_mut(&mut array);
            [] &'a mut ArrayRef<T, $axes> => $unique: |array| parts_mut(array);
            [S: DataMut<Elem = T>] &'a mut ArrayBase<S, $axes> => $unique: |array| parts_mut(array);
        }
    )+};
}

arrays! {
    Ix1 => VecRef, VecMut;
    Ix2 => MatRef, MatMut;
    Ix3 => BatchRef, BatchMut;
}
