//! Searches for the fewest steps of a run that still bring back its failure.

/// Steps are named by their position in the run.
pub struct Search {
    /// The shortest that has worked.
    best: Option<Vec<usize>>,
    /// To try until one works, last first.
    guesses: Vec<Vec<usize>>,
    tried: Vec<usize>,
    /// How many steps at the end are the failure itself, and always stay.
    kept: usize,
    /// The stretch of `best` to leave out next.
    gap: std::ops::Range<usize>,
    attempts: u32,
}

impl Search {
    /// `views` has the view that each step was taken on, where that is known.
    pub fn new(views: &[Option<usize>], kept: usize, attempts: u32) -> Self {
        let kept = kept.min(views.len());
        let mut direct: Vec<usize> = Vec::new();
        for step in 0..views.len() {
            // Coming back to a view makes a detour of everything since it was left.
            let earlier = direct.iter().position(|&it| views[it].is_some() && views[it] == views[step]);
            direct.truncate(earlier.filter(|_| step <= views.len() - kept).unwrap_or(direct.len()));
            direct.push(step);
        }
        let mut guesses = vec![(0..views.len()).collect(), direct];
        guesses.dedup();
        Self { best: None, guesses, tried: Vec::new(), kept, gap: 0..0, attempts }
    }

    pub fn next_attempt(&mut self, last_worked: bool) -> Option<&[usize]> {
        if last_worked {
            if self.best.is_none() {
                self.gap = 0..self.tried.len().saturating_sub(self.kept).div_ceil(2);
            }
            self.best = Some(std::mem::take(&mut self.tried));
        } else {
            self.gap = self.gap.end..self.gap.end + self.gap.len();
        }
        self.attempts = self.attempts.checked_sub(1)?;
        self.tried = match &self.best {
            None => self.guesses.pop()?,
            Some(best) => {
                let free = best.len() - self.kept;
                if self.gap.start >= free {
                    self.gap = 0..self.gap.len() / 2;
                }
                if self.gap.is_empty() || free == 0 {
                    return None;
                }
                [&best[..self.gap.start], &best[self.gap.end.min(free)..]].concat()
            }
        };
        Some(&self.tried)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shortest(views: &[Option<usize>], needed: &[usize]) -> Option<Vec<usize>> {
        let (mut search, mut worked, mut best) = (Search::new(views, 1, 100), false, None);
        while let Some(steps) = search.next_attempt(worked) {
            worked = needed.iter().all(|step| steps.contains(step));
            best = worked.then(|| steps.to_vec()).or(best);
        }
        best
    }

    #[test]
    fn a_detour_is_dropped_unless_the_failure_needs_it() {
        let views = [0, 1, 0, 2, 2, 3].map(Some);
        assert_eq!(shortest(&views, &[2, 4, 5]), Some(vec![2, 4, 5]));
        assert_eq!(shortest(&views, &[2, 3, 4, 5]), Some(vec![2, 3, 4, 5]));
    }

    #[test]
    fn blind_steps_are_shortened_and_a_failure_that_never_returns_has_no_steps() {
        assert_eq!(shortest(&[None; 40], &[7, 39]), Some(vec![7, 39]));
        assert_eq!(shortest(&[None; 3], &[9]), None);
        assert_eq!(shortest(&[], &[]), Some(vec![]));
    }
}
