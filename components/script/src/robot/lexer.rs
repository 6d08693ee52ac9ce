//! Splits Robot data into rows of cells. Cells are spans, so nothing of the text is lost.

use std::ops::Range;

use super::escape::{is_piped, is_space};
use crate::source::{Source, Span};

/// One row for each statement, continuation lines joined and comments left out. An indented row starts with an empty cell.
pub(super) fn rows(source: &Source, file: usize) -> Vec<Vec<Span>> {
    let ends_line = |c| matches!(c, '\n'..='\r' | '\u{1c}'..='\u{1e}' | '\u{85}' | '\u{2028}' | '\u{2029}');
    let mut rows: Vec<Vec<Span>> = Vec::new();
    let mut cells = Vec::new();
    let mut offset = source.start();
    for whole_line in source.text[offset..].split_inclusive(ends_line) {
        let line = whole_line.trim_end_matches(is_space);
        cells.clear();
        if is_piped(line) {
            split_at_pipes(line, &mut cells)
        } else {
            split_at_spaces(line, &mut cells)
        }
        let text = |cell: &Range<usize>| line[cell.clone()].trim_start_matches(is_space);
        cells.truncate(cells.iter().position(|cell| text(cell).starts_with('#')).unwrap_or(cells.len()));
        while cells.pop_if(|cell| cell.start == cell.end).is_some() {}

        let span = |cell: &Range<usize>| Span::new(file, offset + cell.start..offset + cell.end);
        match (cells.iter().position(|cell| !cell.is_empty()), rows.last_mut()) {
            (Some(first), Some(row)) if text(&cells[first]) == "..." => {
                row.extend(cells[first + 1..].iter().map(span));
                if first + 1 == cells.len() {
                    row.push(span(&(cells[first].end..cells[first].end)));
                }
            }
            (Some(_), _) => rows.push(cells.iter().map(span).collect()),
            (None, _) => {}
        }
        offset += whole_line.len();
    }
    rows
}

/// A separator is a tab, or two or more spaces of any kind.
fn split_at_spaces(line: &str, cells: &mut Vec<Range<usize>>) {
    let (mut start, mut at) = (0, 0);
    while let Some(gap) = line[at..].find(is_space).map(|offset| at + offset) {
        at = line.len() - line[gap..].trim_start_matches(is_space).len();
        if &line[gap..at] == "\t" || line[gap..at].chars().nth(1).is_some() {
            cells.push(start..gap);
            start = at;
        }
    }
    cells.push(start..line.len());
}

/// A separator is a pipe with a space, or the edge of the line, on both sides.
fn split_at_pipes(line: &str, cells: &mut Vec<Range<usize>>) {
    let mut start = 0;
    for (pipe, _) in line.match_indices('|') {
        let (before, after) = (&line[start..pipe], &line[pipe + 1..]);
        if before.chars().next_back().is_none_or(is_space) && after.chars().next().is_none_or(is_space) {
            if pipe > 0 {
                cells.push(start..start + before.trim_end_matches(is_space).len());
            }
            start = line.len() - after.trim_start_matches(is_space).len();
        }
    }
    cells.push(start..line.len());
}
