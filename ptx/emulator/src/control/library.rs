//! Finds the shared library and opens it, on Linux.

use std::ffi::{CStr, OsStr};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use libloading::os::unix::{Library, RTLD_NOW};

use super::Controls;

pub fn open() -> Result<(&'static Controls, PathBuf), String> {
    // SAFETY: with `RTLD_NOLOAD` nothing is loaded, so no initialiser runs.
    let present = unsafe { Library::open(Some("libcuda.so"), RTLD_NOW | libc::RTLD_NOLOAD) };
    let library = match present {
        Ok(library) => library,
        Err(_) => {
            let path = find()?;
            // SAFETY: the file is a build of this crate, which has no initialisers.
            unsafe { Library::open(Some(&path), RTLD_NOW) }
                .map_err(|error| format!("{}: {error}", path.display()))?
        }
    };
    // SAFETY: only this crate exports the symbol, and every edition of it starts with its number.
    let edition = *unsafe { library.get::<*const u32>(Controls::SYMBOL) }
        .map_err(|_| "another CUDA driver is already loaded")?;
    // The library must stay for as long as the references to it.
    library.into_raw();
    let path = file_holding(edition);
    // SAFETY: as above.
    if unsafe { *edition } != Controls::EDITION {
        return Err(format!(
            "{} is from another version of glass-emulator",
            path.display()
        ));
    }
    // SAFETY: the edition matches, so the symbol is a `Controls`.
    Ok((unsafe { &*edition.cast() }, path))
}

fn file_holding(symbol: *const u32) -> PathBuf {
    let mut info = std::mem::MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: on success `dladdr` fills `info`, with a name that lasts as long as the library.
    unsafe {
        if libc::dladdr(symbol.cast(), info.as_mut_ptr()) == 0 {
            return PathBuf::new();
        }
        OsStr::from_bytes(CStr::from_ptr(info.assume_init().dli_fname).to_bytes()).into()
    }
}

/// Cargo builds dependencies into `deps`, which holds the tests and is beside the programs and
/// the folder of examples. A doctest runs from a temporary folder, with `deps` in `LD_LIBRARY_PATH`.
/// A dependency from a registry has a hash in its file's name.
fn find() -> Result<PathBuf, String> {
    let program = std::env::current_exe().map_err(|error| error.to_string())?;
    let here = program.parent().unwrap_or(Path::new("."));
    let newest_in = |folder: PathBuf| {
        let builds = fs::read_dir(folder).ok()?.flatten().filter(|entry| {
            let name = entry.file_name();
            name.as_bytes().starts_with(b"libglass_emulator") && name.as_bytes().ends_with(b".so")
        });
        builds.max_by_key(|entry| entry.metadata().and_then(|file| file.modified()).ok())
    };
    let library_path = std::env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    let cargos = std::env::split_paths(&library_path).filter(|folder| folder.ends_with("deps"));
    let found = [
        here.join("deps"),
        here.to_owned(),
        here.with_file_name("deps"),
    ]
    .into_iter()
    .chain(cargos)
    .find_map(newest_in);
    found.map(|entry| entry.path()).ok_or_else(|| {
        format!(
            "libglass_emulator.so is not in {} or a `deps` folder beside it",
            here.display()
        )
    })
}
