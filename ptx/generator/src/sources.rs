//! Finds the `.cu` files, and the builds that each one asks for.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Ships in `glass-ptx`, never with float atomics. Each kernel becomes a module of its own, so
    /// that a first call compiles only what it launches.
    Library,
    /// Shows slower and order-dependent ways too, so it may use float atomics.
    Study,
    /// Stands for a user's kernel, so it may ask for other compilers and flags, and has no catalogue.
    User,
}

pub struct Folder {
    pub sources: &'static str,
    pub outputs: &'static str,
    pub role: Role,
}

pub const FOLDERS: [Folder; 4] = [
    Folder::new("ptx/kernels", "ptx/prebuilt", Role::Library),
    Folder::new(
        "glass-bench/kernels",
        "glass-bench/kernels/prebuilt",
        Role::Study,
    ),
    Folder::new("ptx/test-kernels", "ptx/test-kernels/prebuilt", Role::User),
    Folder::new(
        "glass-l3/examples/kernels",
        "glass-l3/examples/kernels/prebuilt",
        Role::User,
    ),
];

const DIRECTIVE: &str = "// generator:";
const BASELINE: u32 = 60;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Variant {
    Shipped,
    Nvrtc12,
    FastMath,
    Nvrtc12FastMath,
}

/// Which of the rules on arithmetic and local memory a module must keep.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rules {
    All,
    AllButFloatAtomics,
    /// Allows a few register spills, for a kernel that was measured to be faster with them outside
    /// its main loop.
    AllButSmallSpills,
    /// For kernels that test the emulator and promise neither bits nor speed.
    Waived,
}

impl Rules {
    /// The bytes of local memory that a thread may use.
    pub fn most_spilled(self) -> u32 {
        match self {
            Self::All | Self::AllButFloatAtomics => 0,
            Self::AllButSmallSpills => 64,
            Self::Waived => u32::MAX,
        }
    }
}

/// One compilation of a source.
#[derive(Debug, PartialEq)]
pub struct Build {
    pub variant: Variant,
    /// From its target up to that of the source's next build.
    pub served: Range<u32>,
}

pub struct Source {
    pub path: PathBuf,
    /// Its path in its folder, with no extension: `l1/sum`.
    pub name: String,
    pub role: Role,
    pub rules: Rules,
    pub builds: Vec<Build>,
}

impl Source {
    /// What comes between a name and the extension, in the files of one build.
    pub fn infix(&self, build: &Build) -> String {
        match build.variant {
            Variant::Shipped if self.role == Role::Library => format!(".sm_{}", build.served.start),
            Variant::Shipped => String::new(),
            Variant::Nvrtc12 => ".nvrtc12".into(),
            Variant::FastMath => ".fast-math".into(),
            Variant::Nvrtc12FastMath => ".nvrtc12-fast-math".into(),
        }
    }
}

impl Folder {
    const fn new(sources: &'static str, outputs: &'static str, role: Role) -> Self {
        Self {
            sources,
            outputs,
            role,
        }
    }

    pub fn discover(&self, root: &Path) -> Result<Vec<Source>> {
        let (folder, mut sources) = (root.join(self.sources), Vec::new());
        for path in files_under(&folder)? {
            if path.extension().is_none_or(|extension| extension != "cu") {
                continue;
            }
            let (builds, rules) = requests(&fs::read_to_string(&path)?, self.role)
                .with_context(|| path.display().to_string())?;
            let name = path.strip_prefix(&folder)?.with_extension("");
            sources.push(Source {
                name: name.to_string_lossy().into_owned(),
                path,
                role: self.role,
                rules,
                builds,
            });
        }
        Ok(sources)
    }
}

/// The builds that a source asks for in its [`DIRECTIVE`] lines, and the rules that it must keep.
fn requests(text: &str, role: Role) -> Result<(Vec<Build>, Rules)> {
    let (mut targets, mut variants) = (Vec::new(), vec![Variant::Shipped]);
    let mut rules = match role {
        Role::Study => Rules::AllButFloatAtomics,
        _ => Rules::All,
    };
    let directives = text.lines().filter_map(|line| line.strip_prefix(DIRECTIVE));
    for word in directives.flat_map(str::split_whitespace) {
        match (role, word) {
            (Role::Library, "sm_60" | "sm_80" | "sm_90") => targets.push(word[3..].parse()?),
            (Role::Library, "small-spills") => rules = Rules::AllButSmallSpills,
            (Role::User, "nvrtc12") => variants.push(Variant::Nvrtc12),
            (Role::User, "fast-math") => variants.push(Variant::FastMath),
            (Role::User, "nvrtc12-fast-math") => variants.push(Variant::Nvrtc12FastMath),
            (Role::User, "float-atomics") => rules = Rules::AllButFloatAtomics,
            (Role::User, "no-rules") => rules = Rules::Waived,
            _ => bail!(
                "it cannot ask for `{word}`: the library's kernels name sm_60, sm_80, sm_90 or \
                 small-spills, and tests and examples nvrtc12, fast-math, nvrtc12-fast-math, \
                 float-atomics or no-rules"
            ),
        }
    }
    ensure!(targets.is_sorted_by(|a, b| a < b), "its targets must rise");
    if targets.is_empty() {
        targets.push(BASELINE);
    }
    let ends = targets[1..].iter().copied().chain([u32::MAX]);
    let builds = targets.iter().zip(ends).flat_map(|(&target, end)| {
        variants.iter().map(move |&variant| Build {
            variant,
            served: target..end,
        })
    });
    Ok((builds.collect(), rules))
}

pub fn files_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    if folder.is_dir() {
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            if path.is_dir() {
                files.extend(files_under(&path)?);
            } else {
                files.push(path);
            }
        }
    }
    files.sort();
    Ok(files)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_library_kernel_cannot_opt_into_float_atomics() {
        let text = "// generator: float-atomics\n";
        assert!(requests(text, Role::Library).is_err());
        assert_eq!(requests("", Role::Library).unwrap().1, Rules::All);
        assert_eq!(
            requests(text, Role::User).unwrap().1,
            Rules::AllButFloatAtomics
        );
    }

    #[test]
    fn a_directive_adds_builds_to_the_usual_one() {
        let (builds, _) = requests("// generator: fast-math\n", Role::User).unwrap();
        let variants: Vec<_> = builds.iter().map(|build| build.variant).collect();
        assert_eq!(variants, [Variant::Shipped, Variant::FastMath]);
        assert!(requests("// generator: fastmath\n", Role::User).is_err());
    }

    #[test]
    fn each_target_serves_the_architectures_up_to_the_next() {
        let (builds, _) = requests("// generator: sm_60 sm_80\n", Role::Library).unwrap();
        let served: Vec<_> = builds.into_iter().map(|build| build.served).collect();
        assert_eq!(served, [60..80, 80..u32::MAX]);
        assert!(requests("// generator: sm_80 sm_60\n", Role::Library).is_err());
    }
}
