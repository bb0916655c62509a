//! Matrices of one shape, each in memory of its own.
//!
//! No type here that has a lifetime implements `Drop`, so a list's borrows end at its last use.
//! Forgetting a list is safe too: each launch records its use on every member's allocation, which delays
//! the reuse of that memory until the launch has ended.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use bytemuck::Pod;

use super::extent::validate;
use super::raw::{RawList, RawVec};
use crate::cuda::list::ListResource;
use crate::heap::try_collect;
use crate::memory::{slice_mut_of, slice_of};
use crate::memory_space::{Access, MemorySpace};
use crate::mode::Mode;
use crate::stream::Backend;
use crate::{Buffer, Layout, Memory, MemoryMut, Result, Slice, SliceMut, Stream, error};

/// A list of matrices to read: the pointer array of a batched product.
///
/// It is checked, and its pointer table uploaded, once, so keep it from call to call.
///
/// ```
/// use glass_core::{Device, Layout, ListRef};
///
/// let stream = Device::best()?.stream()?;
/// let buffers = [stream.zeros::<f32>(16)?, stream.zeros(16)?];
/// let list = ListRef::new(&stream, Layout::col_major(4, 4), buffers.iter())?;
/// assert_eq!(list.count(), 2);
/// # Ok::<(), glass_core::Error>(())
/// ```
#[derive(Clone)]
pub struct ListRef<'a, T>(Arc<Table>, PhantomData<Slice<'a, T>>);

/// A list of matrices to write. It borrows its members, or [owns](Self::owned) them.
pub struct ListMut<'a, T> {
    list: ListRef<'a, T>,
    /// `Table::memories` refers to these buffers where they lie, so the vector is never modified.
    _owned: Vec<Buffer<T>>,
    borrow: PhantomData<&'a mut [T]>,
}

/// A list's contents, with the lifetime and the element type erased. Dropping it dereferences none
/// of its pointers, so it may outlive the members.
struct Table {
    raw: RawList<()>,
    layout: Layout,
    memories: Vec<(RawVec<()>, MemorySpace<'static>)>,
    pointers: Pointers,
}

enum Pointers {
    Host { _table: Vec<Pointer> },
    Cuda(ListResource<'static>),
}

#[repr(transparent)]
struct Pointer(*mut ());

// SAFETY: it is only a copy of a member's address, and `ListRef`'s own type decides `Send` and
// `Sync`.
unsafe impl Send for Pointer {}
// SAFETY: as for `Send`.
unsafe impl Sync for Pointer {}

impl<'a, T: Pod> ListRef<'a, T> {
    /// A matrix of `layout` at the start of each of `members`, which may repeat.
    ///
    /// # Errors
    /// As [`MatRef::new`](crate::MatRef::new), naming the member;
    /// [`WrongDevice`](crate::Error::WrongDevice) if a member is not on the stream's device;
    /// [`OutOfMemory`](crate::Error::OutOfMemory) if there is no room for the table;
    /// [`Driver`](crate::Error::Driver) from its upload.
    pub fn new<M: Memory<'a, Element = T>>(
        stream: &Stream,
        layout: Layout,
        members: impl IntoIterator<Item = M>,
    ) -> Result<Self> {
        Self::checked(
            stream,
            layout,
            members.into_iter().map(slice_of),
            Mode::Read,
        )
    }

    /// The number of matrices.
    pub fn count(&self) -> usize {
        self.0.memories.len()
    }

    /// The number of rows of each matrix.
    #[inline]
    pub fn rows(&self) -> usize {
        self.layout().rows()
    }

    /// The number of columns of each matrix.
    #[inline]
    pub fn cols(&self) -> usize {
        self.layout().cols()
    }

    /// The layout of each matrix.
    pub fn layout(&self) -> Layout {
        self.0.layout
    }

    /// The memory of member `index`, as it was given.
    ///
    /// # Errors
    /// [`OutOfBounds`](crate::Error::OutOfBounds) if there is no such member.
    pub fn get(&self, index: usize) -> Result<Slice<'a, T>> {
        let count = self.count();
        let missing = || error!(OutOfBounds, "a list of {count} has no member {index}");
        let &(memory, space) = self.0.memories.get(index).ok_or_else(missing)?;
        // SAFETY: these are the parts of a `Slice<'a, T>`.
        Ok(unsafe { Slice::new(memory.ptr.cast(), memory.len, space) })
    }

    #[doc(hidden)]
    #[inline]
    pub fn raw(&self) -> RawList<T> {
        let RawList {
            table,
            shape,
            count,
            alignment,
        } = self.0.raw;
        RawList {
            table: table.cast(),
            shape: shape.at_null(),
            count,
            alignment,
        }
    }

    #[doc(hidden)]
    #[inline]
    pub fn access(&self) -> Access<'_> {
        self.space().access(Mode::Read)
    }

    #[inline]
    fn space(&self) -> MemorySpace<'_> {
        match &self.0.pointers {
            Pointers::Host { .. } => MemorySpace::HOST,
            Pointers::Cuda(members) => MemorySpace(Some(members)),
        }
    }

    fn checked(
        stream: &Stream,
        layout: Layout,
        members: impl Iterator<Item = Slice<'a, T>>,
        mode: Mode,
    ) -> Result<Self> {
        let axes = layout.axes()?;
        // The layout is checked alone first, so that an empty list refuses a bad one too.
        validate(axes, usize::MAX, mode, |f| write!(f, "{layout}"))?;
        let memories = try_collect(members.enumerate().map(
            |(index, Slice { raw, space, .. })| {
                if !stream.can_use(space) {
                    return Err(stream.wrong_device(
                        "list",
                        &format_args!("member {index}"),
                        space,
                    ));
                }
                validate(axes, raw.len, mode, |f| {
                    write!(f, "list member {index}, {layout},")
                })?;
                let (ptr, len) = (raw.ptr.cast::<()>(), raw.len);
                // SAFETY: only the lifetime changes. The list lends nothing for longer than `'a`, and
                // dropping its table follows none of these references.
                let space =
                    unsafe { std::mem::transmute::<MemorySpace<'a>, MemorySpace<'static>>(space) };
                Ok((RawVec { ptr, len, inc: 1 }, space))
            },
        ))?;

        let has_members = !memories.is_empty();
        let shape = layout.at(std::ptr::null_mut::<T>(), has_members);
        let first = shape.first_offset() * size_of::<T>();
        let addresses = memories
            .iter()
            .map(|(memory, _)| memory.ptr.wrapping_byte_add(first));
        // Its lowest set bit is the largest power of two, up to 256, that divides every address.
        let low_bits = addresses.clone().fold(256, |bits, ptr| bits | ptr.addr());
        let (table, pointers) = match stream.backend() {
            Backend::Cpu(_) => {
                let table = try_collect(addresses.map(Pointer).map(Ok))?;
                (table.as_ptr().cast(), Pointers::Host { _table: table })
            }
            Backend::Cuda(gpu) => {
                let resources = memories.iter().filter_map(|(_, space)| space.0);
                let resources = try_collect(resources.map(Ok))?;
                let table =
                    stream.upload(&try_collect(addresses.map(|ptr| Ok(ptr.addr() as u64)))?)?;
                let ptr = table.whole().raw.ptr.cast_const().cast();
                (
                    ptr,
                    Pointers::Cuda(ListResource::new(gpu, table, resources)),
                )
            }
        };
        let raw = RawList {
            table,
            shape: shape.at_null(),
            count: memories.len(),
            alignment: 1 << low_bits.trailing_zeros(),
        };
        let table = Arc::new(Table {
            raw,
            layout,
            memories,
            pointers,
        });
        Ok(Self(table, PhantomData))
    }
}

impl<'a, T: Pod> ListMut<'a, T> {
    /// A matrix of `layout` at the start of each of `members`.
    ///
    /// # Errors
    /// As [`ListRef::new`], and [`Overlap`](crate::Error::Overlap) if `layout` gives two elements one address.
    pub fn new<M: MemoryMut<'a, Element = T>>(
        stream: &Stream,
        layout: Layout,
        members: impl IntoIterator<Item = M>,
    ) -> Result<Self> {
        let slices = members.into_iter().map(|member| slice_mut_of(member).0);
        Ok(Self {
            list: ListRef::checked(stream, layout, slices, Mode::Write)?,
            _owned: Vec::new(),
            borrow: PhantomData,
        })
    }

    /// A list that owns its buffers, for a control loop to keep from tick to tick.
    ///
    /// ```
    /// use glass_core::{Device, Layout, ListMut};
    ///
    /// let stream = Device::best()?.stream()?;
    /// let buffers = vec![stream.zeros::<f32>(4)?, stream.zeros(4)?];
    /// let mut list = ListMut::owned(&stream, Layout::col_major(2, 2), buffers)?;
    /// stream.upload_into(&[1.0, 2.0, 3.0, 4.0], list.get_mut(1)?)?;
    /// assert_eq!(stream.download(list.get(1)?)?, [1.0, 2.0, 3.0, 4.0]);
    /// # Ok::<(), glass_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn owned(stream: &Stream, layout: Layout, buffers: Vec<Buffer<T>>) -> Result<Self> {
        // SAFETY: the buffers stay where they are, in a vector that the list keeps and never
        // changes, and every view that the list hands out borrows the list.
        let members: &'a [Buffer<T>] = unsafe { &*std::ptr::from_ref(buffers.as_slice()) };
        Ok(Self {
            list: ListRef::checked(stream, layout, members.iter().map(slice_of), Mode::Write)?,
            _owned: buffers,
            borrow: PhantomData,
        })
    }

    /// The number of matrices.
    pub fn count(&self) -> usize {
        self.list.count()
    }

    /// The number of rows of each matrix.
    #[inline]
    pub fn rows(&self) -> usize {
        self.layout().rows()
    }

    /// The number of columns of each matrix.
    #[inline]
    pub fn cols(&self) -> usize {
        self.layout().cols()
    }

    /// The layout of each matrix.
    pub fn layout(&self) -> Layout {
        self.list.layout()
    }

    /// The memory of member `index`, to read.
    ///
    /// # Errors
    /// [`OutOfBounds`](crate::Error::OutOfBounds) if there is no such member.
    pub fn get(&self, index: usize) -> Result<Slice<'_, T>> {
        self.list.get(index)
    }

    /// The memory of member `index`, to write.
    ///
    /// # Errors
    /// [`OutOfBounds`](crate::Error::OutOfBounds) if there is no such member.
    pub fn get_mut(&mut self, index: usize) -> Result<SliceMut<'_, T>> {
        // SAFETY: the list has the only access to its members, and is borrowed uniquely.
        Ok(unsafe { self.list.get(index)?.assume_unique() })
    }

    /// The same list, on the same table, to feed the next product. It allocates nothing.
    pub fn as_ref(&self) -> ListRef<'_, T> {
        self.list.clone()
    }

    /// The same list for a shorter time. It allocates nothing.
    pub fn reborrow(&mut self) -> ListMut<'_, T> {
        ListMut {
            list: self.list.clone(),
            _owned: Vec::new(),
            borrow: PhantomData,
        }
    }

    #[doc(hidden)]
    #[inline]
    pub fn raw(&self) -> RawList<T> {
        self.list.raw()
    }

    #[doc(hidden)]
    #[inline]
    pub fn access(&self) -> Access<'_> {
        self.list.space().access(Mode::Write)
    }
}

impl<T: Pod> fmt::Debug for ListRef<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (count, layout, space) = (self.count(), self.layout(), self.space());
        write!(f, "List({count} on {space:?}, each {layout})")
    }
}

impl<T: Pod> fmt::Debug for ListMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.list.fmt(f)
    }
}
