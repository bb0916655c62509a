//! Operands made once, for tests that count what each entry point does.

use glass_l3::{BatchMut, BatchRef, Buffer, IndexList, Layout, ListMut, MatRef, Result, Stream};

pub struct EveryCall {
    /// Of A, B and C.
    shapes: [Layout; 3],
    count: usize,
    input: Buffer<f32>,
    output: Buffer<f32>,
    lists: [ListMut<'static, f32>; 3],
    indices: IndexList,
}

type Call = fn(&mut EveryCall, &Stream) -> Result<()>;

impl EveryCall {
    /// The chains take m x m links.
    pub const CALLS: [(&str, Call); 6] = [
        ("gemm_strided_batched_1d", |all, stream| {
            let (a, b) = (MatRef::new(&all.input, all.shapes[0])?, all.shapes[1]);
            let b = BatchRef::packed(&all.input, b, all.count)?;
            let c = BatchMut::packed(&mut all.output, all.shapes[2], all.count)?;
            glass_l3::gemm_strided_batched_1d(stream, 1.0, a, b, 0.0, c)
        }),
        ("gemm_batched", |all, stream| {
            let (a, b, c, _) = all.batches(all.shapes)?;
            glass_l3::gemm_batched(stream, 1.0, a, b, 0.0, c)
        }),
        ("gemm_batched_1d", |all, stream| {
            let [a, b, c] = &mut all.lists;
            glass_l3::gemm_batched_1d(stream, 1.0, &a.as_ref(), &b.as_ref(), 0.0, c)
        }),
        ("gemm_batched_indexed", |all, stream| {
            let (a, b, c, list) = all.batches(all.shapes)?;
            glass_l3::gemm_batched_indexed(stream, 1.0, a, b, 0.0, c, list)
        }),
        ("chain_prefixes", |all, stream| {
            let (links, _, out, _) = all.batches(all.squares())?;
            glass_l3::chain_prefixes(stream, links, out)
        }),
        ("chain_suffixes", |all, stream| {
            let (links, _, out, _) = all.batches(all.squares())?;
            glass_l3::chain_suffixes(stream, links, out)
        }),
    ];

    pub fn new(stream: &Stream, [m, n, k]: [usize; 3], count: usize) -> Self {
        let shapes = [(m, k), (k, n), (m, n)].map(|(rows, cols)| Layout::col_major(rows, cols));
        let size = m.max(n).max(k).pow(2);
        let zeros = |len| stream.zeros(len).unwrap();
        let list = |shape| ListMut::owned(stream, shape, (0..count).map(|_| zeros(size)).collect());
        let all: Vec<_> = (0..count).collect();
        Self {
            shapes,
            count,
            input: zeros(size * count.max(1)),
            output: zeros(size * count),
            lists: shapes.map(|shape| list(shape).unwrap()),
            indices: IndexList::new(stream, &all, &all, &all).unwrap(),
        }
    }

    fn squares(&self) -> [Layout; 3] {
        let side = self.shapes[2].rows();
        [Layout::col_major(side, side); 3]
    }

    fn batches(&mut self, [a, b, c]: [Layout; 3]) -> Result<Operands<'_>> {
        Ok((
            BatchRef::packed(&self.input, a, self.count)?,
            BatchRef::packed(&self.input, b, self.count)?,
            BatchMut::packed(&mut self.output, c, self.count)?,
            &self.indices,
        ))
    }
}

type Operands<'a> = (
    BatchRef<'a, f32>,
    BatchRef<'a, f32>,
    BatchMut<'a, f32>,
    &'a IndexList,
);
