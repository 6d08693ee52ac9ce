//! Carries the matching of controls over to every element: the parts of controls, and the containers around them.

use rustc_hash::FxHashMap;
use tapmend_types::changes::Confidence;
use tapmend_ui::{Element, Screen};

use crate::assignment::Outcome;
use crate::control::{own_id, tally, wording};
use crate::profile::Profile;
use crate::{Candidate, Match, phrase_similarity};

/// In a control with more parts than this, a part is sought only this far from its old rank.
const PART_REACH: usize = 16;

pub fn match_elements(old: &Profile, new: &Profile, outcomes: &[Outcome]) -> Vec<Match> {
    let gone = Match { best: None, confidence: Confidence::Review, others: Vec::new() };
    let mut matches = vec![gone; old.screen.elements().len()];
    for (control, outcome) in old.controls.iter().zip(outcomes) {
        for &part in &control.parts {
            let other = |&(other, probability)| Candidate { element: face(old, part, new, other), probability };
            matches[part].others = outcome.others.iter().map(other).collect();
            let Some((partner, probability)) = outcome.best else { continue };
            let found = corresponding_part(old, part, new, partner);
            // A caption that its control no longer shows is gone, while a tap on a lost icon still reaches the control.
            if found.is_some() || wording(&old.screen[part]).is_empty() {
                let element = found.unwrap_or(new.controls[partner].parts[0]);
                matches[part].best = Some(Candidate { element, probability });
                matches[part].confidence = confidence(outcome.is_sure && found.is_some());
            } else {
                matches[part].others.insert(0, other(&(partner, probability)));
                matches[part].others.truncate(crate::MAX_OTHERS);
            }
        }
    }
    match_containers(old, new, &mut matches);
    matches
}

/// The element of a new control that stands for an old element.
pub fn counterpart(old: &Profile, element: usize, new: &Profile, control: usize) -> usize {
    corresponding_part(old, element, new, control).unwrap_or(new.controls[control].parts[0])
}

/// A quick `counterpart`: the control's caption for a caption, and otherwise the element that takes the tap.
fn face(old: &Profile, element: usize, new: &Profile, control: usize) -> usize {
    let control = &new.controls[control];
    control.named_part.filter(|_| !old.screen[element].caption().is_empty()).unwrap_or(control.parts[0])
}

fn confidence(is_sure: bool) -> Confidence {
    if is_sure { Confidence::Sure } else { Confidence::Review }
}

fn corresponding_part(old: &Profile, element: usize, new: &Profile, partner: usize) -> Option<usize> {
    let (control, partner) = (&old.controls[old.control_of[element]?], &new.controls[partner]);
    let rank = control.parts.binary_search(&element).ok()?;
    if control.signature == partner.signature {
        return partner.parts.get(rank).copied();
    }
    let part = &old.screen[element];
    let is_name = control.named_part == Some(element);
    if rank == 0 && !is_name {
        return Some(partner.parts[0]);
    }
    let nearby =
        || partner.parts.iter().copied().enumerate().skip(rank.saturating_sub(PART_REACH)).take(2 * PART_REACH);
    let same_caption =
        |&(_, other): &(usize, usize)| !part.caption().is_empty() && part.caption() == new.screen[other].caption();
    let unchanged = nearby().filter(same_caption).min_by_key(|&(_, other)| new.screen[other].class != part.class);
    if is_name {
        return unchanged.map(|(_, other)| other).or(partner.named_part).or(Some(partner.parts[0]));
    }
    // iOS repeats a cell's title in a text inside it.
    let repeats_name = control.named_part.is_some_and(|named| old.screen[named].caption() == part.caption());
    let others =
        nearby().filter(|&(_, other)| Some(other) != partner.named_part || unchanged.is_some() || repeats_name);
    let scored = others.map(|(other_rank, other)| {
        (part_likeness(part, &new.screen[other]) - 0.01 * rank.abs_diff(other_rank) as f32, other)
    });
    scored.filter(|(score, _)| *score > 0.3).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, other)| other)
}

fn part_likeness(old: &Element, new: &Element) -> f32 {
    let same_id = !own_id(old).is_empty() && own_id(old) == own_id(new);
    let is_alike = old.class == new.class && wording(old).is_empty() == wording(new).is_empty();
    f32::from(u8::from(same_id))
        + 0.5 * f32::from(u8::from(is_alike))
        + 2.0 * phrase_similarity(old.caption(), new.caption())
}

/// A container is known by an id of its own, or else by holding what the old one held.
fn match_containers(old: &Profile, new: &Profile, matches: &mut [Match]) {
    let mut is_taken = vec![false; new.screen.elements().len()];
    matches.iter().filter_map(|found| found.best).for_each(|best| is_taken[best.element] = true);
    let containers = || (0..old.control_of.len()).filter(|&element| old.control_of[element].is_none());
    let (old_ids, new_ids) = (sole_ids(&old.screen), sole_ids(&new.screen));
    for container in containers() {
        let id = own_id(&old.screen[container]);
        let Some(&element) = old_ids.get(id).and(new_ids.get(id)) else { continue };
        let holds = |content: Candidate| new.screen.subtree(element).contains(&content.element);
        let keeps_content = old.screen.subtree(container).filter_map(|part| matches[part].best).any(holds);
        let is_telling = id.len() > 3 && old.screen[container].class == new.screen[element].class;
        if keeps_content || (is_telling && !is_taken[element]) {
            is_taken[element] = true;
            matches[container].best = Some(Candidate { element, probability: if keeps_content { 0.99 } else { 0.7 } });
            matches[container].confidence = confidence(keeps_content);
        }
    }
    // Children come before their parents.
    for container in containers().rev() {
        if matches[container].best.is_none()
            && let Some((best, is_sure)) = holder(&old.screen, container, &new.screen, matches, &is_taken)
        {
            is_taken[best.element] = true;
            matches[container].best = Some(best);
            matches[container].confidence = confidence(is_sure);
        }
    }
}

fn sole_ids(screen: &Screen) -> FxHashMap<&str, usize> {
    let counts = tally(screen.elements().iter().map(own_id));
    screen.elements().iter().map(own_id).zip(0..).filter(|(id, _)| !id.is_empty() && counts[id] == 1).collect()
}

/// The new element that most of the container's children now lie in, and whether that is sure.
fn holder(
    old: &Screen,
    container: usize,
    new: &Screen,
    matches: &[Match],
    is_taken: &[bool],
) -> Option<(Candidate, bool)> {
    const LEVELS: usize = 3;

    let mut votes: FxHashMap<usize, f32> = FxHashMap::default();
    let (mut voters, mut are_sure) = (0.0, true);
    for child in old.children(Some(container)) {
        let Some(found) = old.subtree(child).find(|&part| matches[part].best.is_some()) else { continue };
        let best = matches[found].best?;
        voters += 1.0;
        are_sure &= matches[found].confidence == Confidence::Sure;
        for above in new.lineage(best.element).skip(1).take(LEVELS).filter(|&above| !is_taken[above]) {
            *votes.entry(above).or_default() += best.probability;
        }
    }
    let is_alike = |element: usize| new[element].class == old[container].class;
    let rank = |&(element, votes): &(usize, f32)| votes / voters + 0.3 * f32::from(u8::from(is_alike(element)));
    let (element, votes) = votes.into_iter().max_by(|a, b| rank(a).total_cmp(&rank(b)).then(a.0.cmp(&b.0)))?;
    let probability = votes / voters * if is_alike(element) { 1.0 } else { 0.7 };
    let is_blanked = !own_id(&old[container]).is_empty() && own_id(&new[element]).is_empty();
    (probability >= 0.4).then_some((Candidate { element, probability }, are_sure && probability >= 0.9 && !is_blanked))
}
