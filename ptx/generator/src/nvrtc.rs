//! NVRTC, loaded by path so that two versions can serve one process.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::Path;
use std::{fs, ptr};

use anyhow::{Context, Result, ensure};
use libloading::Library;

type Program = *mut c_void;
type Strings = *const *const c_char;
type Create = unsafe extern "C" fn(
    *mut Program,
    *const c_char,
    *const c_char,
    c_int,
    Strings,
    Strings,
) -> c_int;
type Compile = unsafe extern "C" fn(Program, c_int, Strings) -> c_int;
type Destroy = unsafe extern "C" fn(*mut Program) -> c_int;
type TextSize = unsafe extern "C" fn(Program, *mut usize) -> c_int;
type Text = unsafe extern "C" fn(Program, *mut c_char) -> c_int;

pub struct Nvrtc {
    compiler: Library,
    /// NVRTC opens its builtins by name, which finds them only if they are loaded already.
    _builtins: Library,
}

impl Nvrtc {
    pub fn load(compiler: &Path, builtins: &Path) -> Result<Self> {
        let open = |path: &Path| {
            // SAFETY: these are NVIDIA's libraries, whose initialisers have no preconditions.
            unsafe { Library::new(path.as_os_str()) }
                .with_context(|| format!("{}: run ptx/install-tools.sh", path.display()))
        };
        Ok(Self {
            _builtins: open(builtins)?,
            compiler: open(compiler)?,
        })
    }

    /// Compiles a file to PTX. A warning is an error.
    pub fn compile(&self, source: &Path, options: &[&str]) -> Result<String> {
        let text = CString::new(fs::read(source)?)?;
        // The folder is left out, since the name can reach the PTX's symbols.
        let name = source.file_name().context("a source has a name")?;
        let name = CString::new(name.as_encoded_bytes())?;
        let options = options.iter().map(|option| CString::new(*option));
        let options = options.collect::<Result<Vec<_>, _>>()?;
        let options: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();

        // SAFETY: the signatures are those of nvrtc.h, every string outlives the program, and the
        // program is used only between its creation and its destruction.
        let (status, log, ptx) = unsafe {
            let create = self.compiler.get::<Create>("nvrtcCreateProgram")?;
            let compile = self.compiler.get::<Compile>("nvrtcCompileProgram")?;
            let destroy = self.compiler.get::<Destroy>("nvrtcDestroyProgram")?;
            let (mut program, none) = (ptr::null_mut(), ptr::null());
            let status = create(&mut program, text.as_ptr(), name.as_ptr(), 0, none, none);
            ensure!(status == 0, "nvrtcCreateProgram returned {status}");
            let status = compile(program, options.len() as c_int, options.as_ptr());
            let log = self.fetch(program, "nvrtcGetProgramLog");
            let ptx = self.fetch(program, "nvrtcGetPTX");
            destroy(&mut program);
            (status, log?, ptx)
        };
        let complains = log.lines().any(|line| line.contains("): warning"));
        ensure!(status == 0 && !complains, "NVRTC says:\n{log}");
        ptx
    }

    /// Calls `getter` and the matching `...Size` function.
    ///
    /// # Safety
    /// `program` is live, and `getter` names one of NVRTC's functions that copy out a text.
    unsafe fn fetch(&self, program: Program, getter: &str) -> Result<String> {
        // SAFETY: the buffer has the size that NVRTC asked for; the caller vouches for the rest.
        unsafe {
            let size_of = self.compiler.get::<TextSize>(&*format!("{getter}Size"))?;
            let copy = self.compiler.get::<Text>(getter)?;
            let mut size = 0;
            ensure!(size_of(program, &mut size) == 0, "{getter}Size failed");
            let mut bytes = vec![0u8; size + 1];
            ensure!(
                copy(program, bytes.as_mut_ptr().cast()) == 0,
                "{getter} failed"
            );
            Ok(CStr::from_bytes_until_nul(&bytes)?.to_str()?.to_owned())
        }
    }
}
