//! Finds the places in a kernel's PTX to damage, and damages them.

use std::collections::HashSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Damage {
    /// Any barrier of a block or a warp.
    BarrierRemoved,
    /// Any guard that rests on a `<`, `<=`, `>` or `>=` of integers.
    GuardFlipped,
    /// A shuffle's distance is doubled; one that names its lane names the next.
    ShuffleChanged,
    /// A vector load from memory is moved by one element.
    LoadMisaligned,
}

pub struct Mutant {
    pub damage: Damage,
    /// In the module, from 1.
    pub line: usize,
    replacement: String,
}

pub struct Kernel<'a> {
    pub name: &'a str,
    first_line: usize,
    lines: Vec<&'a str>,
}

/// The text outside a module's kernels, and each kernel.
pub fn split(ptx: &str) -> (String, Vec<Kernel<'_>>) {
    let (mut preamble, mut kernels) = (String::new(), Vec::new());
    let mut open: Option<Kernel> = None;
    for (number, line) in (1..).zip(ptx.lines()) {
        if let Some(head) = line.strip_prefix(".visible .entry ") {
            open = Some(Kernel {
                name: head.trim_end_matches('('),
                first_line: number,
                lines: Vec::new(),
            });
        }
        match &mut open {
            Some(kernel) => kernel.lines.push(line),
            None => preamble.extend([line, "\n"]),
        }
        if line == "}" {
            kernels.extend(open.take());
        }
    }
    (preamble, kernels)
}

impl Kernel<'_> {
    pub fn text(&self, mutant: Option<&Mutant>) -> String {
        let mut lines = self.lines.clone();
        if let Some(mutant) = mutant {
            lines[mutant.line - self.first_line] = &mutant.replacement;
        }
        lines.join("\n")
    }

    pub fn mutants(&self) -> Vec<Mutant> {
        let mut bounds = HashSet::new();
        let damaged = (self.first_line..)
            .zip(&self.lines)
            .filter_map(|(line, text)| {
                let (damage, replacement) = damage(text.trim(), &mut bounds)?;
                Some(Mutant {
                    damage,
                    line,
                    replacement,
                })
            });
        damaged.collect()
    }
}

/// `bounds` holds the predicates so far that come from ordering integers.
fn damage<'a>(text: &'a str, bounds: &mut HashSet<&'a str>) -> Option<(Damage, String)> {
    let (head, rest) = text.split_once(char::is_whitespace)?;
    let operands: Vec<_> = rest
        .trim_end_matches(';')
        .split(',')
        .map(str::trim)
        .collect();
    if let Some(guard) = head.strip_prefix('@') {
        let flipped = guard
            .strip_prefix('!')
            .map_or(format!("!{guard}"), str::to_owned);
        let is_bound = bounds.contains(guard.trim_start_matches('!'));
        return is_bound.then(|| (Damage::GuardFlipped, format!("@{flipped} {rest}")));
    }
    match head.split('.').collect::<Vec<_>>()[..] {
        ["setp", "lt" | "le" | "gt" | "ge", ty] if !ty.starts_with('f') => {
            bounds.insert(operands[0]);
        }
        [_, "pred"] if operands.iter().any(|operand| bounds.contains(operand)) => {
            bounds.insert(operands[0]);
        }
        ["bar" | "barrier", .., "sync"] => return Some((Damage::BarrierRemoved, String::new())),
        ["shfl", "sync", mode, _] => {
            let change = if mode == "idx" { "add.u32" } else { "shl.b32" };
            let [result, value, lane, clamp, members] = operands.try_into().unwrap();
            let shuffle = format!("{head} {result}, {value}, changed, {clamp}, {members};");
            let text = format!("{{ .reg .b32 changed; {change} changed, {lane}, 1; {shuffle} }}");
            return Some((Damage::ShuffleChanged, text));
        }
        ["ld", .., "v2" | "v4", ty] if !head.contains("param") => {
            let (start, address) = text.strip_suffix("];").unwrap().split_once('[').unwrap();
            let (base, offset) = address.split_once('+').unwrap_or((address, "0"));
            let offset = offset.parse::<i64>().unwrap() + ty[1..].parse::<i64>().unwrap() / 8;
            return Some((Damage::LoadMisaligned, format!("{start}[{base}+{offset}];")));
        }
        _ => {}
    }
    None
}
