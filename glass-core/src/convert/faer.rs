//! faer's matrices, columns and rows, and their views. A faer view holds a raw pointer, which keeps
//! its permission to write when the view is made constant.

use faer_0_24::reborrow::IntoConst;
use faer_0_24::{Col, ColMut, ColRef, Mat, MatMut, MatRef, Row, RowMut, RowRef};

use super::convert;
use super::strided::Parts;
use crate::Scalar;

fn matrix<T: Scalar>(view: MatRef<'_, T>) -> Parts<T, 2> {
    Parts::new(
        view.as_ptr(),
        view.shape().into(),
        [view.row_stride(), view.col_stride()],
    )
}

fn column<T: Scalar>(view: ColRef<'_, T>) -> Parts<T, 1> {
    Parts::new(view.as_ptr(), [view.nrows()], [view.row_stride()])
}

convert! {
    [] MatRef<'a, T> => MatRef: |it| matrix(it);
    [] &'a Mat<T> => MatRef: |it| matrix(it.as_ref());
    [] ColRef<'a, T> => VecRef: |it| column(it);
    [] &'a Col<T> => VecRef: |it| column(it.as_ref());
    [] RowRef<'a, T> => VecRef: |it| column(it.transpose());
    [] &'a Row<T> => VecRef: |it| column(it.transpose());

    [] MatMut<'a, T> => MatMut: |it| matrix(it.into_const());
    [] &'a mut Mat<T> => MatMut: |it| matrix(it.as_mut().into_const());
    [] ColMut<'a, T> => VecMut: |it| column(it.into_const());
    [] &'a mut Col<T> => VecMut: |it| column(it.as_mut().into_const());
    [] RowMut<'a, T> => VecMut: |it| column(it.into_const().transpose());
    [] &'a mut Row<T> => VecMut: |it| column(it.transpose_mut().into_const());
}
