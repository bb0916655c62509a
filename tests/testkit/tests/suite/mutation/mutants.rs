//! Finds the places in a kernel's PTX to damage, and damages them.

use std::collections::HashSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Damage {
    /// Any barrier of a block or a warp.
    BarrierRemoved,
    /// A wait for asynchronous copies lets one more group stay in flight.
    WaitWeakened,
    /// Any guard that rests on a `<`, `<=`, `>` or `>=` of integers.
    GuardFlipped,
    /// A shuffle's distance is doubled; one that names its lane names the next.
    ShuffleChanged,
    /// A vector load from memory is moved by one element.
    LoadMisaligned,
    /// A module's first product on tensor cores. The others are its unrolled copies.
    MmaRemoved,
}

pub struct Mutant {
    pub damage: Damage,
    /// In the module, from 1.
    pub line: usize,
    replacement: String,
}

impl Mutant {
    pub fn all(ptx: &str) -> Vec<Self> {
        let mut bounds = HashSet::new();
        let damaged = (1..).zip(ptx.lines()).filter_map(|(line, text)| {
            let (damage, replacement) = damage(text.trim(), &mut bounds)?;
            Some(Self {
                damage,
                line,
                replacement,
            })
        });
        let mut mmas = 0;
        let is_kept = |mutant: &Self| {
            mmas += usize::from(mutant.damage == Damage::MmaRemoved);
            mutant.damage != Damage::MmaRemoved || mmas == 1
        };
        damaged.filter(is_kept).collect()
    }

    pub fn apply(&self, ptx: &str) -> String {
        let mut lines: Vec<_> = ptx.lines().collect();
        lines[self.line - 1] = &self.replacement;
        lines.join("\n")
    }
}

/// `bounds` holds the predicates so far that come from ordering integers.
fn damage<'a>(text: &'a str, bounds: &mut HashSet<&'a str>) -> Option<(Damage, String)> {
    let (head, rest) = text.split_once(char::is_whitespace)?;
    if head == "cp.async.wait_group" {
        let pending: u32 = rest.trim().trim_end_matches(';').parse().unwrap();
        return Some((Damage::WaitWeakened, format!("{head} {};", pending + 1)));
    }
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
        ["mma", ..] => return Some((Damage::MmaRemoved, String::new())),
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
