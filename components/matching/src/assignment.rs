//! From the odds of single pairs to one choice for each old control, made over the whole screen at once.

use std::collections::BTreeMap;

use crate::alignment::Alignment;
use crate::evidence::{Comparison, Signals};
use crate::verdict::rivals;
use crate::{MAX_OTHERS, Profile};

/// A match is offered from this probability, and may be sure from the next. docs/matching.md has the calibration.
const LIKELY: f32 = 0.4;
const SURE: f32 = 0.95;
/// How far past dividers and icons a neighbour is sought.
const DIVIDERS: usize = 4;
const ROUNDS: usize = 12;

pub struct Pair {
    pub old: usize,
    pub new: usize,
    pub signals: Signals,
    may_be_sure: bool,
    is_absorbed: bool,
}

/// What became of an old control. Each choice is a new control with its probability.
#[derive(Clone, Default)]
pub struct Outcome {
    pub best: Option<(usize, f32)>,
    pub is_sure: bool,
    pub others: Vec<(usize, f32)>,
}

pub fn possible_pairs(alignment: &Alignment) -> Vec<Pair> {
    let weigh = |(old, new)| {
        let comparison = Comparison::new(alignment.old, old, alignment.new, new);
        let signals = comparison.is_possible().then(|| comparison.evidence(alignment, old, new))?;
        let may_be_sure = comparison.keeps_meaning() && !comparison.is_interchangeable(&signals);
        Some(Pair { old, new, signals, may_be_sure, is_absorbed: comparison.is_absorbed() })
    };
    alignment.pairs().into_iter().filter_map(weigh).collect()
}

pub fn assign(alignment: &Alignment, weights: &Signals) -> Vec<Outcome> {
    let (old_count, new_count) = (alignment.old.controls.len(), alignment.new.controls.len());
    let pairs = possible_pairs(alignment);
    let odds: Vec<f64> = pairs.iter().map(|pair| f64::from(pair.signals.odds(weights))).collect();
    let probabilities = one_to_one(&pairs, &odds, old_count, new_count);
    let mut order: Vec<usize> = (0..pairs.len()).collect();
    order.sort_by(|&a, &b| probabilities[b].total_cmp(&probabilities[a]));

    let mut outcomes = vec![Outcome::default(); old_count];
    let mut is_taken = vec![false; new_count];
    for index in order {
        let (pair, probability) = (&pairs[index], probabilities[index]);
        let outcome = &mut outcomes[pair.old];
        if outcome.best.is_none() && !is_taken[pair.new] && probability >= LIKELY {
            is_taken[pair.new] = true;
            outcome.best = Some((pair.new, probability));
            outcome.is_sure = probability >= SURE && pair.may_be_sure;
        } else if outcome.others.len() < MAX_OTHERS {
            outcome.others.push((pair.new, probability));
        }
    }
    merge(&pairs, &probabilities, &mut outcomes);
    for outcome in &mut outcomes {
        doubt_split(alignment.new, &is_taken, outcome);
    }
    outcomes
}

/// A newcomer beside a control, with another word for the same thing, may have taken over part of its job.
fn doubt_split(new: &Profile, is_taken: &[bool], outcome: &mut Outcome) {
    let Some((best, _)) = outcome.best else { return };
    let is_named = |control: &usize| new.controls[*control].name().is_some();
    let beside =
        [(0..best).rev().take(DIVIDERS).find(is_named), (best + 1..is_taken.len()).take(DIVIDERS).find(is_named)];
    let mut newcomers = beside.into_iter().flatten().filter(|&control| !is_taken[control]);
    if let Some(newcomer) = newcomers.find(|&control| rivals(&new.controls[best], &new.controls[control])) {
        outcome.is_sure = false;
        if outcome.others.is_empty() {
            outcome.others.push((newcomer, 0.0));
        }
    }
}

/// Gives one new control to all the old ones whose words it took in, if they have gone nowhere else.
fn merge(pairs: &[Pair], probabilities: &[f32], outcomes: &mut [Outcome]) {
    let mut absorbed: BTreeMap<usize, Vec<(usize, f32)>> = BTreeMap::new();
    for (pair, &probability) in pairs.iter().zip(probabilities) {
        if pair.is_absorbed && outcomes[pair.old].best.is_none_or(|(best, _)| best == pair.new) {
            absorbed.entry(pair.new).or_default().push((pair.old, probability));
        }
    }
    for (new, olds) in absorbed.into_iter().filter(|(_, olds)| olds.len() > 1) {
        let probability: f32 = olds.iter().map(|(_, probability)| probability).sum();
        for (old, _) in olds {
            let outcome = &mut outcomes[old];
            outcome.is_sure = false;
            if outcome.best.is_none() && probability > 0.5 {
                outcome.best = Some((new, LIKELY));
                outcome.others.retain(|&(other, _)| other != new);
            }
        }
    }
}

/// Each pair's probability when every control has at most one partner, by belief propagation (Williams and Lau,
/// "Approximate evaluation of marginal association probabilities with belief propagation", 2014).
fn one_to_one(pairs: &[Pair], odds: &[f64], old_count: usize, new_count: usize) -> Vec<f32> {
    // A pair's odds, less what other old controls claim of its new one.
    let mut offers = odds.to_vec();
    let mut claims = vec![0.0; pairs.len()];
    let totals = |values: &[f64], count: usize, side: fn(&Pair) -> usize| {
        let mut totals = vec![1.0; count];
        pairs.iter().zip(values).for_each(|(pair, value)| totals[side(pair)] += value);
        totals
    };
    for _ in 0..ROUNDS {
        let offered = totals(&offers, old_count, |pair| pair.old);
        for (index, pair) in pairs.iter().enumerate() {
            claims[index] = odds[index] / (offered[pair.old] - offers[index]).max(1.0);
        }
        let claimed = totals(&claims, new_count, |pair| pair.new);
        for (index, pair) in pairs.iter().enumerate() {
            offers[index] = odds[index] / (claimed[pair.new] - claims[index]).max(1.0);
        }
    }
    let offered = totals(&offers, old_count, |pair| pair.old);
    pairs.iter().zip(offers).map(|(pair, offer)| (offer / offered[pair.old]) as f32).collect()
}
