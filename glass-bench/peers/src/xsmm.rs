//! libxsmm 1.x: a kernel generated for each shape ahead of the timing, called in a loop.

use std::ffi::{CStr, c_char, c_int};
use std::ptr::null;

use anyhow::Result;

use crate::addresses::{Address, Members};
use crate::native::Native;
use crate::number::Number;
use crate::peer::{repeat_update, thread_counts, threaded};
use crate::{Dims, Library, Peer, Work};

type Kernel<T> = unsafe extern "C" fn(Address<T>, Address<T>, Address<T>);
#[rustfmt::skip]
type Dispatch<T> = unsafe extern "C" fn(
    c_int, c_int, c_int, *const c_int, *const c_int, *const c_int, &T, &T, &c_int, &c_int,
) -> Option<Kernel<T>>;

const NO_FLAGS: c_int = 0;
const NO_PREFETCH: c_int = 0;

pub(crate) struct Xsmm {
    native: Native,
    target: String,
}

impl Xsmm {
    pub fn load() -> Result<Self> {
        let native = Native::open("libxsmm.so")?;
        // SAFETY: the signatures are those of libxsmm.h; the text is static and ends in 0.
        let target = unsafe {
            native.get::<extern "C" fn()>("libxsmm_init")?();
            let target: extern "C" fn() -> *const c_char = native.get("libxsmm_get_target_arch")?;
            CStr::from_ptr(target()).to_string_lossy().into_owned()
        };
        Ok(Self { native, target })
    }

    pub fn describe(&self) -> String {
        format!("JIT target {}", self.target)
    }

    fn kernel<T: Number>(&self, dims: Dims) -> Option<Kernel<T>> {
        let [m, n, k] = [dims.m, dims.n, dims.k].map(|size| c_int::try_from(size).ok());
        let (one, zero) = (T::from(1.0), T::from(0.0));
        // SAFETY: `Dispatch` is the signature in libxsmm.h, where a null leading dimension is packed.
        unsafe {
            let name = format!("libxsmm_{}mmdispatch", T::LETTER);
            let dispatch: Dispatch<T> = self.native.get(&name).ok()?;
            dispatch(
                m?,
                n?,
                k?,
                null(),
                null(),
                null(),
                &one,
                &zero,
                &NO_FLAGS,
                &NO_PREFETCH,
            )
        }
    }

    pub fn peers<T: Number>(&self, work: Work) -> Vec<Peer<T>> {
        let Work::Batch(dims, form, count) = work else {
            return Vec::new();
        };
        let Some(kernel) = self.kernel::<T>(dims) else {
            return Vec::new();
        };
        // SAFETY: `Members` yields packed matrices inside the operands that `Peer::bind` has checked.
        let product = move |[a, b, c]: [Address<T>; 3]| unsafe { kernel(a, b, c) };
        let peer = |threads| {
            Peer::new(
                Library::Xsmm,
                threaded("JIT", threads),
                work,
                move |operands| {
                    let members = Members::new(operands, dims, form, count);
                    repeat_update(move || members.for_each(threads, product))
                },
            )
            .on_rayon(threads > 1)
        };
        thread_counts().into_iter().map(peer).collect()
    }
}
