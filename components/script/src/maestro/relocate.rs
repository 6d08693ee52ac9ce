//! Finds the edits that give a target a new selector, and what else they change.

use std::collections::{BTreeMap, BTreeSet};

use tapmend_types::files::Edit;
use tapmend_ui::locator::LocatorError;
use tapmend_ui::locator::maestro::{Condition, Key, Selector};
use tapmend_ui::{Locator, Strategy};

use super::selector::{Part, Site, Traced};
use super::tree::{Content, Entry};
use super::write::{Writer, block, inline};
use crate::rewrite::Rewriter;
use crate::source::Span;
use crate::{Rewrite, TargetId};

/// How many ways to change several values at once are offered.
const MAX_COMBINATIONS: usize = 8;

impl Writer {
    /// First by changing its values where they are defined, then by writing its conditions anew.
    pub(super) fn relocations(&self, target: TargetId, wanted: &Selector) -> Vec<Rewrite> {
        let site = &self.layout.sites[&target];
        let mut changes = Vec::new();
        let mut rewrites = match self.compare(&site.traced, wanted, &mut changes) {
            true if changes.is_empty() => return Vec::new(),
            true => self.with_new_values(&changes),
            false => Vec::new(),
        };
        rewrites.extend(self.with_new_conditions(site, wanted));
        let achieved = (target, Ok(wanted.locator()));
        rewrites.retain(|rewrite| rewrite.effects.contains(&achieved));
        rewrites
    }

    /// Whether the two have the same keys. The values that differ are added to `changes`.
    fn compare<'a>(&self, old: &Traced, new: &'a Selector, changes: &mut Vec<(TargetId, &'a str)>) -> bool {
        old.0.keys().eq(new.0.keys())
            && old.0.values().zip(new.0.values()).all(|pair| match pair {
                (Part::Value(value), Condition::Value(text)) => {
                    changes.extend((self.text_of(*value) != text).then_some((*value, text.as_str())));
                    true
                }
                (Part::Related(old), Condition::Related(new)) => {
                    old.len() == new.len() && old.iter().zip(new).all(|(old, new)| self.compare(old, new, changes))
                }
                _ => false,
            })
    }

    fn with_new_values(&self, changes: &[(TargetId, &str)]) -> Vec<Rewrite> {
        let mut plans: Vec<(Vec<Edit>, BTreeMap<TargetId, String>)> = vec![Default::default()];
        for &(target, text) in changes {
            let rewriter = Rewriter { sources: &self.project.sources, targets: &self.layout.values, target };
            let ways = rewriter.rewrites(&Locator::new(Strategy::Text, text), text, &|_| false);
            let joined =
                plans.iter().flat_map(|plan| ways.iter().map(move |way| (plan, way))).filter_map(|(plan, way)| {
                    let (mut edits, mut values) = plan.clone();
                    edits.extend(way.edits.iter().cloned());
                    for (value, becomes) in &way.effects {
                        // Two edits to one value would each undo the other's effect.
                        values.insert(*value, becomes.as_ref().ok()?.value.clone()).is_none().then_some(())?;
                    }
                    Some((edits, values))
                });
            plans = joined.take(MAX_COMBINATIONS).collect();
        }
        let rewrite = |(edits, values): (_, BTreeMap<TargetId, String>)| {
            let users: BTreeSet<TargetId> =
                values.keys().flat_map(|value| &self.layout.users[value]).copied().collect();
            let text_of = |value| values.get(&value).map_or(self.text_of(value), String::as_str);
            let effect = |user| self.effect(user, self.layout.sites[&user].traced.selector(&text_of));
            Rewrite { edits, effects: users.into_iter().map(effect).collect(), only_through: None }
        };
        plans.into_iter().map(rewrite).collect()
    }

    fn with_new_conditions(&self, site: &Site, wanted: &Selector) -> Option<Rewrite> {
        let resolved = |site: &Site| site.traced.selector(&|value| self.text_of(value));
        let old = resolved(site);
        let dropped: Vec<Key> = old.0.keys().filter(|key| old.0.get(key) != wanted.0.get(key)).copied().collect();
        let mut added = wanted.clone();
        added.0.retain(|key, condition| old.0.get(key) != Some(condition));
        if self.project.sources.is_pinned(site.key.through(site.node.span)) || dropped.contains(&Key::Platform) {
            return None;
        }
        let mut effects = Vec::new();
        for &twin in &self.layout.twins[&site.node.span] {
            let other = &self.layout.sites[&twin];
            // A subflow is never edited so that it ignores its argument.
            let mut lost = dropped.iter().filter_map(|key| other.traced.0.get(key)).flat_map(Part::values);
            if lost.any(|value| self.layout.values.origins[value.0].text.passed) {
                return None;
            }
            let mut becomes = resolved(other);
            becomes.0.retain(|key, _| !dropped.contains(key));
            becomes.0.extend(added.0.clone());
            effects.push(self.effect(twin, becomes));
        }
        let edits = match site.node.content {
            Content::Scalar { is_exact: true, .. } => self.expand(site, dropped.is_empty(), &added)?,
            Content::Map(_) => self.amend(site, &dropped, added)?,
            _ => return None,
        };
        Some(Rewrite { edits, effects, only_through: None })
    }

    /// Turns `tapOn: Save` into a mapping. A comment after it stays on its line.
    fn expand(&self, site: &Site, keeps_text: bool, added: &Selector) -> Option<Vec<Edit>> {
        let (sources, span) = (&self.project.sources, site.node.span);
        let kept = keeps_text.then(|| format!("text: {}", sources.text(span)));
        if site.node.is_inline {
            let entries: Vec<String> = kept.into_iter().chain(inline(added)).collect();
            return Some(vec![sources.edit(span, format!("{{ {} }}", entries.join(", ")))]);
        }
        let gap = Span::new(span.file, site.key.end()..span.start());
        if sources.text(gap).trim() != ":" {
            return None;
        }
        let indent = self.margin(site.key) + "  ";
        let lines: Vec<String> = kept.into_iter().chain(block(added)).map(|line| format!("{indent}{line}")).collect();
        Some(vec![sources.edit(gap.through(span), ":".into()), self.after(span, &lines)])
    }

    /// Each new condition takes the place of a dropped one, or else follows the last. Options and comments stay.
    fn amend(&self, site: &Site, dropped: &[Key], added: Selector) -> Option<Vec<Edit>> {
        let (sources, entries) = (&self.project.sources, site.node.entries());
        let is_dropped = |entry: &Entry| Key::named(entry.name()).is_some_and(|key| dropped.contains(&key));
        let is_inline = entries.first()?.key.is_inline;
        let margin = self.margin(entries[0].key.span);
        let joint = match is_inline {
            true => ", ".to_owned(),
            false => format!("{}{margin}", sources.file(site.key.file).line_ending(site.key.start())),
        };
        let mut new = Some(if is_inline { inline(&added) } else { block(&added) }).filter(|new| !new.is_empty());
        let (mut edits, mut has_earlier) = (Vec::new(), false);
        for (index, entry) in entries.iter().enumerate() {
            let span = entry.span();
            let (span, text) = if !is_dropped(entry) {
                has_earlier = true;
                continue;
            } else if let Some(new) = new.take() {
                has_earlier = true;
                (span, new.join(&joint))
            } else if !is_inline {
                let lines = sources.lines(span);
                let has_comment = sources.text(Span::new(span.file, span.end()..lines.end())).contains('#');
                (if has_comment { span } else { lines }, String::new())
            } else {
                let with_comma = match has_earlier {
                    true => entries[index - 1].span().end()..span.end(),
                    false => span.start()..entries.get(index + 1)?.span().start(),
                };
                let span = Span::new(span.file, with_comma);
                (!sources.text(span).contains('#')).then_some((span, String::new()))?
            };
            edits.push(sources.edit(span, text));
        }
        if let Some(new) = new {
            let last = entries.iter().rfind(|entry| !matches!(entry.value.content, Content::Empty))?.span();
            edits.push(match is_inline {
                true => sources.edit(Span::new(last.file, last.end()..last.end()), format!(", {}", new.join(", "))),
                false => self.after(last, &new.iter().map(|line| format!("{margin}{line}")).collect::<Vec<_>>()),
            });
        }
        Some(edits)
    }

    fn effect(&self, target: TargetId, becomes: Selector) -> (TargetId, Result<Locator, LocatorError>) {
        let values = self.layout.sites[&target].traced.values();
        let is_known = values.iter().all(|value| !self.layout.values.origins[value.0].text.unknown);
        let unknown = || LocatorError::Unsupported("its value is known only at run time".into());
        (target, is_known.then(|| becomes.locator()).ok_or_else(unknown))
    }

    fn text_of(&self, value: TargetId) -> &str {
        &self.layout.values.origins[value.0].text.string
    }
}
