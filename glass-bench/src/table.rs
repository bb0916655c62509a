//! Tables that read well in a terminal and are Markdown too.

/// A column's heading and its width. A negative width aligns to the left.
pub type Column = (&'static str, isize);

/// The heading and the rule below it.
pub fn heading(columns: &[Column]) -> String {
    let rule = |&(_, width): &Column| match "-".repeat(width.unsigned_abs() - 1) {
        dashes if width < 0 => dashes + "-",
        dashes => dashes + ":",
    };
    let names: Vec<_> = columns.iter().map(|column| column.0.to_owned()).collect();
    row(columns, &names) + &row(columns, &columns.iter().map(rule).collect::<Vec<_>>())
}

/// One line, with its line break.
pub fn row(columns: &[Column], cells: &[String]) -> String {
    let pad = |(&(_, width), cell): (&Column, &String)| match width.unsigned_abs() {
        room if width < 0 => format!("| {cell:<room$} "),
        room => format!("| {cell:>room$} "),
    };
    columns.iter().zip(cells).map(pad).collect::<String>() + "|\n"
}

/// A whole table, or nothing if it has no rows.
pub fn table<const N: usize>(
    columns: &[Column; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let body: String = rows.into_iter().map(|cells| row(columns, &cells)).collect();
    if body.is_empty() {
        body
    } else {
        heading(columns) + &body
    }
}

/// Three significant digits, in a unit that suits.
pub fn duration(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (scale, unit) = units
        .into_iter()
        .find(|unit| seconds >= unit.0)
        .unwrap_or((1e-9, "ns"));
    format!("{} {unit}", three_digits(seconds / scale))
}

/// At least three significant digits of a number from 1 up.
pub fn three_digits(value: f64) -> String {
    let decimals = usize::from(value < 99.95) + usize::from(value < 9.995);
    format!("{value:.decimals$}")
}

/// Two decimals below 1, and three digits above it.
pub fn ratio(value: f64) -> String {
    match value {
        ..0.1 => format!("{value:.3}"),
        ..1.0 => format!("{value:.2}"),
        _ => three_digits(value),
    }
}
