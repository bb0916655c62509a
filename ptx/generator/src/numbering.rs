//! NVRTC now and then numbers a kernel's registers differently from one run to the next, with the
//! moves that set them in another order. Such a kernel keeps its checked-in text.

use std::collections::HashMap;

use crate::listing::Listing;

/// `checked_in` gives the text of the file that holds a kernel, by its symbol.
pub fn settled(ptx: &str, checked_in: impl Fn(&str) -> Option<String>) -> String {
    let mut text = ptx.to_owned();
    for entry in Listing::parse(ptx)
        .iter()
        .flat_map(|listing| &listing.entries)
    {
        let file = checked_in(entry.symbol).unwrap_or_default();
        let kernels = Listing::parse(&file)
            .map(|listing| listing.entries)
            .unwrap_or_default();
        let old = kernels.iter().find(|old| old.symbol == entry.symbol);
        if let Some(old) = old.filter(|old| old.lines != entry.lines)
            && renumbered(&old.lines) == renumbered(&entry.lines)
        {
            text = text.replacen(&entry.lines.join("\n"), &old.lines.join("\n"), 1);
        }
    }
    text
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
    use super::settled;

    fn kernel(body: &str) -> String {
        format!(
            ".version 7.8\n.visible .entry k()\n{{\n{}\n}}\n",
            body.replace("; ", ";\n")
        )
    }

    #[test]
    fn only_a_renumbered_kernel_keeps_its_text() {
        let old = kernel(
            "mov.u32 %r1, 1; mov.u32 %r2, %tid.x; sub.s32 %r3, %r1, %r2; st.u32 [%rd1], %r3;",
        );
        let same = kernel(
            "mov.u32 %r1, %tid.x; mov.u32 %r3, 1; sub.s32 %r2, %r3, %r1; st.u32 [%rd1], %r2;",
        );
        assert_eq!(settled(&same, |_| Some(old.clone())), old);
        assert_eq!(settled(&same, |_| None), same);
        for (from, to) in [
            ("%r1, %r2;", "%r2, %r1;"),
            ("%r1, 1;", "%r1, 2;"),
            ("tid.x", "tid.y"),
            ("], %r3", "], %r1"),
        ] {
            let changed = old.replace(from, to);
            assert_ne!(changed, old);
            assert_eq!(settled(&changed, |_| Some(old.clone())), changed);
        }
    }
}
