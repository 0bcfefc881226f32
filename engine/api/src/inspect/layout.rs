//! Puts an object's entries on one line, in columns, or one to a line.

use super::text::width;

pub(super) const WIDTH: usize = 80;
/// An object goes on one line only if fewer levels than this lie within it.
pub(super) const COMPACT_LEVELS: usize = 3;
const SEPARATOR: usize = ", ".len();

/// `head` is all that comes before the first entry, and `close` the bracket after the last.
pub(super) fn join(head: &str, entries: &[String], close: char, indentation: usize, room: Option<usize>) -> String {
    let used = entries.iter().map(|entry| width(entry) + 2).sum::<usize>() + indentation + width(head) + 10;
    let simple = !head.contains('\n') && entries.iter().all(|entry| !entry.contains('\n'));
    if simple && room.is_some_and(|room| used <= room) {
        return format!("{head} {} {close}", entries.join(", "));
    }
    let margin = format!("\n{:indentation$}", "");
    format!("{head}{margin}  {}{margin}{close}", entries.join(&format!(",{margin}  ")))
}

/// Arranges many short elements in rows that form a rough square. Gives `None` if they are better left alone.
pub(super) fn columns(cells: &[String], entries: usize, indentation: usize, align_right: bool) -> Option<Vec<String>> {
    let widths: Vec<usize> = cells.iter().map(|cell| width(cell)).collect();
    let (longest, total) = (*widths.iter().max()?, widths.iter().sum::<usize>() + SEPARATOR * cells.len());
    let pitch = longest + SEPARATOR;
    let even = total > 5 * pitch || longest <= 6;
    if entries <= 6 || pitch * 3 + indentation >= WIDTH || !even || cells.iter().any(|cell| cell.contains('\n')) {
        return None;
    }
    // A character is about two and a half times as tall as it is wide.
    let slack = (pitch as f64 - total as f64 / entries as f64).max(0.0).sqrt();
    let effective = (pitch as f64 - 3.0 - slack).max(1.0);
    let square = ((2.5 * effective * cells.len() as f64).sqrt() / effective).round() as usize;
    let count = square.min((WIDTH - indentation) / pitch).min(COMPACT_LEVELS * 4);
    if count <= 1 {
        return None;
    }
    let column_width = |column: usize| widths.iter().skip(column).step_by(count).copied().max().unwrap_or(0);
    let row = |cells: &[String]| {
        let mut line = String::new();
        for (column, cell) in cells.iter().enumerate() {
            let (padding, last) = (" ".repeat(column_width(column) - width(cell)), column + 1 == cells.len());
            line.extend(match (align_right, last) {
                (true, _) => [padding.as_str(), cell, if last { "" } else { ", " }],
                (false, false) => [cell, ", ", &padding],
                (false, true) => [cell, "", ""],
            });
        }
        line
    };
    Some(cells.chunks(count).map(row).collect())
}
