//! From the odds of single pairs to one choice for each old control, made over the whole screen at once.

use crate::MAX_OTHERS;
use crate::alignment::Alignment;
use crate::evidence::{Comparison, Signals};

/// A match is offered from this probability, and may be sure from the next. docs/matching.md has the calibration.
const LIKELY: f32 = 0.4;
const SURE: f32 = 0.9;
const ROUNDS: usize = 12;

pub struct Pair {
    pub old: usize,
    pub new: usize,
    pub signals: Signals,
    keeps_meaning: bool,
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
        comparison.is_possible().then(|| Pair {
            old,
            new,
            signals: comparison.evidence(alignment, old, new),
            keeps_meaning: comparison.keeps_meaning(),
            is_absorbed: comparison.is_absorbed(),
        })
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
    let mut holders: Vec<Option<&Pair>> = vec![None; new_count];
    for index in order {
        let (pair, probability) = (&pairs[index], probabilities[index]);
        let is_open = outcomes[pair.old].best.is_none();
        match holders[pair.new] {
            None if is_open && probability >= LIKELY => {
                holders[pair.new] = Some(pair);
                outcomes[pair.old].best = Some((pair.new, probability));
                outcomes[pair.old].is_sure = probability >= SURE && pair.keeps_meaning;
            }
            Some(holder) if is_open && holder.is_absorbed && pair.is_absorbed && odds[index] >= 1.0 => {
                outcomes[holder.old].is_sure = false;
                outcomes[pair.old].best = Some((pair.new, probability.max(LIKELY)));
            }
            _ if outcomes[pair.old].others.len() < MAX_OTHERS => {
                outcomes[pair.old].others.push((pair.new, probability))
            }
            _ => {}
        }
    }
    outcomes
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
