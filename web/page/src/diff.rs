//! A unified diff, with line numbers and the changed part of each line picked out.

use leptos::prelude::*;

use crate::widgets::count;

/// More would hold up the page, and nobody reads them here.
const MAX_LINES: usize = 1500;

pub fn view(diff: &str) -> AnyView {
    let lines: Vec<&str> = diff.lines().collect();
    let line = |index: usize| lines.get(index).copied().unwrap_or_default();
    let is_header = |index: usize| {
        line(index).starts_with("--- ") && line(index + 1).starts_with("+++ ") && line(index + 2).starts_with("@@")
    };
    let mut rows = Vec::new();
    let (mut index, mut old, mut new) = (0, 0, 0);
    while index < lines.len().min(MAX_LINES) {
        let run = |from: usize, sign: char| {
            (from..lines.len()).take_while(|&next| line(next).starts_with(sign) && !is_header(next)).count()
        };
        if is_header(index) {
            let path = line(index + 1)["+++ ".len()..].trim_end().trim_matches('"');
            rows.push(
                view! { <div class="file">{path.strip_prefix("b/").unwrap_or(path).to_owned()}</div> }.into_any(),
            );
            index += 2;
        } else if line(index).starts_with(['-', '+']) {
            let removed = &lines[index..][..run(index, '-')];
            let added = &lines[index + removed.len()..][..run(index + removed.len(), '+')];
            for (class, side, others, number) in
                [("removed", removed, added, &mut old), ("added", added, removed, &mut new)]
            {
                for (position, text) in side.iter().enumerate().take(MAX_LINES) {
                    let other = others.get(position).filter(|_| side.len() == others.len());
                    rows.push(row(class, *number, text, other.copied()));
                    *number += 1;
                }
            }
            index += removed.len() + added.len();
        } else {
            if line(index).starts_with("@@") {
                let start = |sign| line(index).split(sign).nth(1)?.split([',', ' ']).next()?.parse().ok();
                (old, new) = (start('-').unwrap_or(1), start('+').unwrap_or(1));
                rows.push(view! { <hr /> }.into_any());
            } else if line(index).starts_with(' ') {
                rows.push(row("same", new, line(index), None));
                (old, new) = (old + 1, new + 1);
            }
            index += 1;
        }
    }
    let left_out = lines.len() - index;
    let rest = (left_out > 0).then(|| view! { <p>"and " {count(left_out, "more line")}</p> });
    view! { <div class="diff">{rows} {rest}</div> }.into_any()
}

/// `line` and `other`, which it replaces or gives way to, both start with their sign.
fn row(class: &'static str, number: usize, line: &str, other: Option<&str>) -> AnyView {
    let (sign, text) = line.split_at(1);
    let (start, end) = other.map_or((text.len(), text.len()), |other| changed_part(text, &other[1..]));
    view! {
        <div class=class>
            <span>{number}</span>
            <span>{sign.to_owned()}</span>
            <code>{text[..start].to_owned()} <mark>{text[start..end].to_owned()}</mark> {text[end..].to_owned()}</code>
        </div>
    }
    .into_any()
}

/// The bytes of `text` between what it shares with `other` at the start and at the end.
fn changed_part(text: &str, other: &str) -> (usize, usize) {
    fn shared(pairs: impl Iterator<Item = (char, char)>) -> usize {
        pairs.take_while(|(left, right)| left == right).map(|(letter, _)| letter.len_utf8()).sum()
    }
    let start = shared(text.chars().zip(other.chars()));
    (start, text.len() - shared(text[start..].chars().rev().zip(other[start..].chars().rev())))
}
