//! Reads NVRTC's output: its kernels, and what `catalogue.cuh` exported beside them.

use std::collections::BTreeMap;

use anyhow::{Context, Result};

const ENTRY: &str = ".visible .entry ";
const EXPORT: &str = " glass_export__";
/// What a block may have when its kernel sets no bound.
const MOST_THREADS: u32 = 1024;

pub struct Listing<'a> {
    /// The lines outside the kernels.
    outside: Vec<&'a str>,
    pub entries: Vec<Entry<'a>>,
    exports: BTreeMap<&'a str, u32>,
}

pub struct Entry<'a> {
    pub symbol: &'a str,
    pub lines: Vec<&'a str>,
}

/// What the host needs to know of a kernel. All of its builds must agree on it.
#[derive(Debug, PartialEq)]
pub struct Description {
    /// Each as a `ParamType` in Rust.
    pub params: Vec<String>,
    pub threads: u32,
    pub resident: u32,
    pub shared_bytes: u32,
    pub tile: [u32; 2],
}

impl<'a> Listing<'a> {
    pub fn parse(ptx: &'a str) -> Result<Self> {
        let (mut outside, mut entries, mut exports) = (Vec::new(), Vec::new(), BTreeMap::new());
        let mut open: Option<Entry> = None;
        for line in ptx.lines() {
            if let Some(head) = line.strip_prefix(ENTRY) {
                let symbol = head.trim_end_matches(['(', ')']);
                open = Some(Entry {
                    symbol,
                    lines: Vec::new(),
                });
            }
            match (&mut open, line.split_once(EXPORT)) {
                (Some(entry), _) => entry.lines.push(line),
                (None, Some((_, export))) => {
                    let export = export.trim_end_matches(';');
                    let (name, value) = export.split_once(" = ").unwrap_or((export, "0"));
                    exports.insert(name, value.parse().with_context(|| line.to_owned())?);
                }
                (None, None) => outside.push(line),
            }
            if line == "}" {
                entries.extend(open.take());
            }
        }
        Ok(Self {
            outside,
            entries,
            exports,
        })
    }

    /// The exports that belong to no kernel.
    pub fn constants(&self) -> impl Iterator<Item = (&'a str, u32)> {
        let exports = self.exports.iter().map(|(&name, &value)| (name, value));
        exports.filter(|(name, _)| !name.contains("__"))
    }

    /// A module of one kernel, with only the variables that it names.
    pub fn module_of(&self, entry: &Entry) -> String {
        let body = entry.lines.join("\n");
        let is_needed = |line: &&str| match line.strip_suffix(';') {
            Some(declaration) => {
                let declared = declaration.split(['=', '[']).next().unwrap_or_default();
                let name = declared.split_whitespace().next_back();
                name.is_some_and(|name| body.contains(name))
            }
            None => line.starts_with('.') || line.starts_with("// Cuda compilation tools"),
        };
        let head: Vec<_> = self.outside.iter().copied().filter(is_needed).collect();
        format!("{}\n\n{body}\n", head.join("\n"))
    }

    pub fn describe(&self, entry: &Entry) -> Result<Description> {
        let head = entry.lines.iter().take_while(|line| **line != "{");
        let directive = |name| {
            head.clone()
                .filter_map(move |line| line.trim().strip_prefix(name))
        };
        let bound = |name| directive(name).next()?.split(',').next()?.parse().ok();
        let export = |field| {
            let name = format!("{}__{field}", entry.symbol);
            self.exports.get(name.as_str()).copied().unwrap_or(0)
        };
        Ok(Description {
            params: directive(".param ")
                .map(param_type)
                .collect::<Result<_>>()?,
            threads: bound(".maxntid ").unwrap_or(MOST_THREADS),
            resident: bound(".minnctapersm ").unwrap_or(1),
            shared_bytes: export("shared_bytes"),
            tile: [export("rows"), export("cols")],
        })
    }
}

fn param_type(declaration: &str) -> Result<String> {
    let words: Vec<_> = declaration.split([' ', '[', ']']).collect();
    let known = match words[..] {
        [ty @ (".u32" | ".u64" | ".f32" | ".f64"), ..] => Some(ty[1..].to_uppercase()),
        [".align", align, ".b8", _, size, ..] => {
            Some(format!("Bytes {{ size: {size}, align: {align} }}"))
        }
        _ => None,
    };
    known.with_context(|| format!("the host cannot pass `{declaration}`"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const PTX: &str = "\
.version 7.8
.visible .global .align 4 .u32 glass_export__LIMIT = 7;
.visible .global .align 4 .u32 glass_export__one__rows = 64;
.visible .global .align 4 .u32 glass_export__one__cols;
.shared .align 4 .b8 for_one[16];
.shared .align 4 .b8 for_two[16];
.visible .entry one(
\t.param .align 8 .b8 one_param_0[24],
\t.param .f32 one_param_1
)
.maxntid 128, 1, 1
.minnctapersm 3
{
\tmov.u32 %r1, for_one;
}
.visible .entry two()
{
\tmov.u32 %r1, for_two;
}
";

    #[test]
    fn a_kernel_is_described_by_its_head_and_its_exports() {
        let listing = Listing::parse(PTX).unwrap();
        let expected = Description {
            params: vec!["Bytes { size: 24, align: 8 }".into(), "F32".into()],
            threads: 128,
            resident: 3,
            shared_bytes: 0,
            tile: [64, 0],
        };
        assert_eq!(listing.describe(&listing.entries[0]).unwrap(), expected);
        assert_eq!(listing.constants().collect::<Vec<_>>(), [("LIMIT", 7)]);
    }

    #[test]
    fn a_module_of_one_kernel_keeps_only_its_own_variables() {
        let listing = Listing::parse(PTX).unwrap();
        let expected = ".version 7.8\n.shared .align 4 .b8 for_two[16];\n\n\
                        .visible .entry two()\n{\n\tmov.u32 %r1, for_two;\n}\n";
        assert_eq!(listing.module_of(&listing.entries[1]), expected);
    }
}
