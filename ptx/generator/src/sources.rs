//! Finds the `.cu` files, and the modules that each one asks for.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// Ships in `glass-ptx`: built one way, and never with float atomics.
    Library,
    /// Shows slower and order-dependent ways too, so it may use float atomics.
    Study,
    /// Stands for a user's kernel, and may ask for more builds in a [`DIRECTIVE`] line.
    User,
}

/// Each folder of sources, the folder that mirrors it with PTX, and its role.
const FOLDERS: [(&str, &str, Role); 4] = [
    ("ptx/kernels", "ptx/prebuilt", Role::Library),
    (
        "glass-bench/kernels",
        "glass-bench/kernels/prebuilt",
        Role::Study,
    ),
    ("ptx/test-kernels", "ptx/test-kernels/prebuilt", Role::User),
    (
        "glass-l3/examples/kernels",
        "glass-l3/examples/kernels/prebuilt",
        Role::User,
    ),
];

const DIRECTIVE: &str = "// generator:";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Variant {
    Shipped,
    Nvrtc12,
    FastMath,
    Nvrtc12FastMath,
}

impl Variant {
    fn extension(self) -> &'static str {
        match self {
            Self::Shipped => "ptx",
            Self::Nvrtc12 => "nvrtc12.ptx",
            Self::FastMath => "fast-math.ptx",
            Self::Nvrtc12FastMath => "nvrtc12-fast-math.ptx",
        }
    }
}

/// Which of the rules on arithmetic and local memory a module must keep.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rules {
    All,
    AllButFloatAtomics,
    /// For kernels that test the emulator and promise neither bits nor speed.
    Waived,
}

/// One build of one source.
pub struct Module {
    pub source: PathBuf,
    pub ptx: PathBuf,
    pub variant: Variant,
    pub rules: Rules,
}

impl Module {
    pub fn manifest(&self) -> PathBuf {
        self.ptx.with_extension("registers")
    }
}

pub fn discover(root: &Path) -> Result<Vec<Module>> {
    let mut modules = Vec::new();
    for (sources, outputs, role) in FOLDERS {
        let sources = root.join(sources);
        for source in files_under(&sources)? {
            if source.extension().is_none_or(|extension| extension != "cu") {
                continue;
            }
            let (variants, rules) = requests(&fs::read_to_string(&source)?, role)
                .with_context(|| source.display().to_string())?;
            let output = root.join(outputs).join(source.strip_prefix(&sources)?);
            modules.extend(variants.into_iter().map(|variant| Module {
                source: source.clone(),
                ptx: output.with_extension(variant.extension()),
                variant,
                rules,
            }));
        }
    }
    Ok(modules)
}

/// The generated files that no source accounts for.
pub fn orphans(root: &Path, modules: &[Module]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for (_, outputs, _) in FOLDERS {
        files.extend(files_under(&root.join(outputs))?);
    }
    files.retain(|file| {
        !modules
            .iter()
            .any(|m| m.ptx == *file || m.manifest() == *file)
    });
    Ok(files)
}

/// The builds that a source asks for, and the rules that it must keep.
fn requests(text: &str, role: Role) -> Result<(Vec<Variant>, Rules)> {
    let mut variants = vec![Variant::Shipped];
    let mut rules = match role {
        Role::Study => Rules::AllButFloatAtomics,
        _ => Rules::All,
    };
    let directives = text.lines().filter_map(|line| line.strip_prefix(DIRECTIVE));
    for word in directives.flat_map(str::split_whitespace) {
        match word {
            _ if role != Role::User => bail!("only tests and examples may ask for `{word}`"),
            "nvrtc12" => variants.push(Variant::Nvrtc12),
            "fast-math" => variants.push(Variant::FastMath),
            "nvrtc12-fast-math" => variants.push(Variant::Nvrtc12FastMath),
            "float-atomics" => rules = Rules::AllButFloatAtomics,
            "no-rules" => rules = Rules::Waived,
            _ => bail!(
                "`{word}` is not nvrtc12, fast-math, nvrtc12-fast-math, float-atomics or no-rules"
            ),
        }
    }
    Ok((variants, rules))
}

fn files_under(folder: &Path) -> Result<Vec<PathBuf>> {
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
        let (variants, _) = requests("// generator: fast-math\n", Role::User).unwrap();
        assert_eq!(variants, [Variant::Shipped, Variant::FastMath]);
        assert!(requests("// generator: fastmath\n", Role::User).is_err());
    }
}
