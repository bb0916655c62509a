//! NVRTC's output for one source varies a little from run to run. It may number a kernel's registers
//! differently, with the moves that set them in another order, and more rarely simplifies it differently.

use std::collections::HashMap;

use anyhow::Result;

use crate::listing::Listing;

/// Returns `compile`'s first output, except that a kernel keeps its checked-in text if any of
/// `attempts` compilations reproduces that, up to register numbering. `checked_in` gives the text
/// of the file that holds a symbol's kernel.
pub fn stable_output(
    mut compile: impl FnMut() -> Result<String>,
    attempts: usize,
    checked_in: impl Fn(&str) -> Option<String>,
) -> Result<String> {
    let mut outputs = vec![compile()?];
    let (first, mut text) = (outputs[0].clone(), outputs[0].clone());
    for entry in &Listing::parse(&first)?.entries {
        let file = checked_in(entry.symbol).unwrap_or_default();
        let Some(old) = kernel_in(&file, entry.symbol).filter(|old| *old != entry.lines) else {
            continue;
        };
        for attempt in 0..attempts {
            if attempt == outputs.len() {
                outputs.push(compile()?);
            }
            if kernel_in(&outputs[attempt], entry.symbol)
                .is_some_and(|new| renumbered(&new) == renumbered(&old))
            {
                text = text.replacen(&entry.lines.join("\n"), &old.join("\n"), 1);
                break;
            }
        }
    }
    Ok(text)
}

fn kernel_in<'a>(ptx: &'a str, symbol: &str) -> Option<Vec<&'a str>> {
    let mut entries = Listing::parse(ptx).ok()?.entries.into_iter();
    Some(entries.find(|entry| entry.symbol == symbol)?.lines)
}

/// The lines, with registers numbered as they first appear outside a move, and each run of moves sorted.
fn renumbered(lines: &[&str]) -> Vec<String> {
    let is_move = |line: &str| line.trim_start().starts_with("mov.");
    let (moves, others): (Vec<&str>, Vec<&str>) = lines.iter().partition(|line| is_move(line));
    let mut numbers = HashMap::new();
    for word in others.iter().chain(&moves).flat_map(|line| words(line)) {
        if let Some(class) = register_class(word) {
            let name = format!("{class}{}", numbers.len());
            numbers.entry(word).or_insert(name);
        }
    }
    let rename = |line| words(line).map(|word| numbers.get(word).map_or(word, String::as_str));
    let mut renamed: Vec<String> = lines.iter().map(|line| rename(line).collect()).collect();
    renamed
        .split_mut(|line| !is_move(line))
        .for_each(<[_]>::sort);
    renamed
}

/// Names, and each character between them.
fn words(line: &str) -> impl Iterator<Item = &str> {
    let ends_name = |c: char| !(c.is_ascii_alphanumeric() || c == '%' || c == '_');
    let pieces = line.split_inclusive(ends_name);
    pieces.flat_map(move |piece| {
        <[_; 2]>::from(piece.split_at(piece.find(ends_name).unwrap_or(piece.len())))
    })
}

/// `%rd` for `%rd12`.
fn register_class(word: &str) -> Option<&str> {
    let class = word.trim_end_matches(|c: char| c.is_ascii_digit());
    (class != word && ["%p", "%rs", "%r", "%rd", "%f", "%fd"].contains(&class)).then_some(class)
}

#[cfg(test)]
mod tests {
    /// With the outputs of successive attempts.
    fn stable_output(outputs: &[&String], old: Option<&String>) -> String {
        let mut next = outputs.iter();
        let compile = || Ok(next.next().unwrap().to_string());
        super::stable_output(compile, outputs.len(), |_| old.cloned()).unwrap()
    }

    fn kernel(body: &str) -> String {
        format!(
            ".version 7.8\n.visible .entry k()\n{{\n{}\n}}\n",
            body.replace("; ", ";\n")
        )
    }

    #[test]
    fn only_a_kernel_that_some_attempt_gives_keeps_its_text() {
        let old = kernel(
            "mov.u32 %r1, 1; mov.u32 %r2, %tid.x; sub.s32 %r3, %r1, %r2; st.u32 [%rd1], %r3;",
        );
        let same = kernel(
            "mov.u32 %r1, %tid.x; mov.u32 %r3, 1; sub.s32 %r2, %r3, %r1; st.u32 [%rd1], %r2;",
        );
        assert_eq!(stable_output(&[&same], Some(&old)), old);
        assert_eq!(stable_output(&[&same], None), same);
        for (from, to) in [
            ("%r1, %r2;", "%r2, %r1;"),
            ("%r1, 1;", "%r1, 2;"),
            ("tid.x", "tid.y"),
            ("], %r3", "], %r1"),
        ] {
            let changed = old.replace(from, to);
            assert_ne!(changed, old);
            assert_eq!(stable_output(&[&changed, &changed], Some(&old)), changed);
            assert_eq!(stable_output(&[&changed, &same], Some(&old)), old);
        }
    }
}
