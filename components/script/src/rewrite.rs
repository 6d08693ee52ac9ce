//! Finds the edits that give a target a new locator, and what else they change.

use std::collections::BTreeMap;
use std::ops::Range;

use tapmend_ui::{Locator, Strategy};

use crate::source::Sources;
use crate::targets::{Notation, Origin, Targets};
use crate::value::{Mark, Role};
use crate::{CallId, Rewrite, TargetId, quote};

/// A piece shared more widely than this is left alone, since each of its targets would list all the others.
const MAX_SHARING: usize = 2_000;

/// New text for the part of a site that a mark covers.
type Change<'a> = (&'a Mark, &'a str);

pub(crate) struct Rewriter<'a> {
    pub sources: &'a Sources,
    pub targets: &'a Targets,
    pub target: TargetId,
}

impl<'a> Rewriter<'a> {
    /// `prefixed` is `locator` with its strategy named.
    pub fn rewrites(&self, locator: &Locator, prefixed: &str, is_wanted: &dyn Fn(CallId) -> bool) -> Vec<Rewrite> {
        let origin = self.origin(self.target);
        let Some(wanted) = spell(origin, locator, prefixed) else { return Vec::new() };
        let old = origin.text.string.as_str();
        if wanted == old {
            return Vec::new();
        }
        let literals = self.targets.literals(self.target);
        let mut plans: Vec<Vec<Change>> = Vec::new();
        for &mark in &literals {
            let new = solve(origin, mark, 0, &wanted);
            // `id=` must not grow into `id=new_`: the rest of the value belongs with its definition.
            plans.extend(new.filter(|new| !origin.is_prefix(mark) || new.ends_with('=')).map(|new| vec![(mark, new)]));
        }
        plans.extend(self.with_new_prefix(&literals, &wanted, locator.value.len()));
        let built = origin.definitions().filter(|mark| mark.role == Role::Built);
        plans.extend(built.filter_map(|mark| Some(vec![(mark, solve(origin, mark, 0, &wanted)?)])));

        let mut by_call: BTreeMap<CallId, Vec<Change>> = BTreeMap::new();
        for mark in &self.targets.arguments[self.target.0] {
            if let Role::Argument(call) = mark.role
                && is_wanted(call)
                && let Some(new) = solve(origin, mark, 0, &wanted)
            {
                by_call.entry(call).or_default().push((mark, new));
            }
        }
        let at_definitions = plans.iter().map(|plan| (plan, None));
        let at_calls = by_call.iter().map(|(call, plan)| (plan, Some(*call)));
        at_definitions.chain(at_calls).filter_map(|(plan, call)| self.carry_out(plan, call, &wanted)).collect()
    }

    fn origin(&self, target: TargetId) -> &'a Origin {
        &self.targets.origins[target.0]
    }

    /// For `id=${SAVE}`: changes the variable, and the prefix wherever it is put before that variable.
    fn with_new_prefix<'b>(&self, literals: &[&'a Mark], wanted: &'b str, value_len: usize) -> Option<Vec<Change<'b>>>
    where
        'a: 'b,
    {
        let origin = self.origin(self.target);
        let prefix_of = |origin: &'a Origin| origin.definitions().find(|mark| origin.is_prefix(mark));
        let old_prefix = prefix_of(origin)?;
        let (new_prefix, value) = wanted.split_at_checked(wanted.len().checked_sub(value_len)?)?;
        if origin.text.string[old_prefix.at.clone()] == *new_prefix {
            return None;
        }
        let mut rest = literals.iter().filter(|mark| mark.at.start >= old_prefix.at.end);
        let (mark, new) = rest.find_map(|&mark| Some((mark, solve(origin, mark, old_prefix.at.end, value)?)))?;
        let mut plan = vec![(mark, new)];
        let is_alike = |target| self.origin(target).text.string == origin.text.string;
        for landing in self.targets.landings(mark).iter().filter(|landing| is_alike(landing.target)) {
            let prefix = prefix_of(self.origin(landing.target))?;
            if !self.targets.landings(prefix).iter().all(|other| is_alike(other.target)) {
                return None;
            }
            plan.push((prefix, new_prefix));
        }
        Some(plan)
    }

    fn carry_out(&self, plan: &[Change], only_through: Option<CallId>, wanted: &str) -> Option<Rewrite> {
        let by_site: BTreeMap<_, _> = plan.iter().map(|change| (change.0.site.span, change)).collect();
        let mut splices: BTreeMap<TargetId, Vec<(Range<usize>, &str)>> = BTreeMap::new();
        let mut edits = Vec::new();
        for (span, &(mark, new)) in by_site {
            let landings = self.targets.landings(mark);
            let is_barred = self.targets.spent.contains(&span) || self.sources.is_pinned(span);
            if is_barred || landings.len() > MAX_SHARING || mark.avoid.iter().any(|it| new.contains(&**it)) {
                return None;
            }
            let changed = mark.from..mark.from + mark.at.len();
            if mark.site.value[changed.clone()] == *new {
                continue;
            }
            for landing in landings {
                let held = landing.from..landing.from + landing.at.len();
                let part = &self.origin(landing.target).text.string[landing.at.clone()];
                if mark.role != Role::Literal && part != mark.site.value {
                    // The expression takes other values too, as in a keyword that serves many callers.
                    return None;
                } else if held.start <= changed.start && changed.end <= held.end {
                    let start = landing.at.start + changed.start - held.start;
                    splices.entry(landing.target).or_default().push((start..start + changed.len(), new));
                } else if held.start < changed.end && changed.start < held.end {
                    return None;
                }
            }
            edits.push(quote::rewrite(self.sources, &mark.site, &splice(&mark.site.value, vec![(changed, new)])?));
        }
        let mut effects = Vec::with_capacity(splices.len());
        let mut achieved = false;
        for (target, parts) in splices {
            if only_through.is_some_and(|call| self.targets.bypassed.contains(&(target, call))) {
                return None;
            }
            let origin = self.origin(target);
            let string = splice(&origin.text.string, parts)?;
            achieved |= target == self.target && string == wanted;
            effects.push((target, origin.read(&string)));
        }
        achieved.then_some(Rewrite { edits, effects, only_through })
    }
}

/// The text that the target should have, as close to the author's way of writing as stays valid.
fn spell(origin: &Origin, locator: &Locator, prefixed: &str) -> Option<String> {
    let old = &origin.text.string;
    match origin.notation {
        _ if origin.text.unknown => None,
        Notation::Only(Strategy::PageText) => is_text(locator).then(|| locator.value.clone()),
        Notation::Only(strategy) => (strategy == locator.strategy).then(|| locator.value.clone()),
        Notation::Prefixed => {
            let own_prefix = Locator::parse(old).ok().and_then(|it| old.strip_suffix(it.value.as_str()));
            let own_way = own_prefix.map(|prefix| format!("{prefix}{}", locator.value));
            own_way.into_iter().chain([prefixed.to_owned()]).find(|it| Locator::parse(it).as_ref() == Ok(locator))
        }
    }
}

pub(crate) fn is_text(locator: &Locator) -> bool {
    matches!(locator.strategy, Strategy::Text | Strategy::PartialText | Strategy::PageText)
}

/// The text for `mark` that turns the target, from `skip` onwards, into `wanted` and leaves the other parts alone.
fn solve<'w>(origin: &Origin, mark: &Mark, skip: usize, wanted: &'w str) -> Option<&'w str> {
    let old = &origin.text.string;
    let is_repeat = |other: &&Mark| (other.site.span, other.from) == (mark.site.span, mark.from);
    let mut places: Vec<_> = origin.definitions().filter(is_repeat).map(|it| it.at.clone()).collect();
    if places.is_empty() {
        places.push(mark.at.clone());
    }
    let kept = (old.len() - skip).checked_sub(places.iter().map(Range::len).sum())?;
    let start = places[0].start.checked_sub(skip)?;
    let new = wanted.get(start..start + wanted.len().checked_sub(kept)? / places.len())?;
    let result = splice(old, places.into_iter().map(|at| (at, new)).collect())?;
    (result.get(skip..) == Some(wanted)).then_some(new)
}

/// None where the parts overlap.
fn splice(text: &str, mut parts: Vec<(Range<usize>, &str)>) -> Option<String> {
    parts.sort_by_key(|(range, _)| (range.start, range.end));
    parts.dedup();
    let (mut result, mut done) = (String::new(), 0);
    for (range, new) in parts {
        result += text.get(done..range.start)?;
        result += new;
        done = range.end;
    }
    Some(result + &text[done..])
}
