//! Confirms a failure by replaying the steps before it, and shortens them.

use anyhow::Result;

use super::Run;
use super::motion::{Aftermath, Failure, MAX_SECOND_LOOKS};
use crate::commands::explore::eyes::Next;
use crate::commands::explore::report::{Finding, Moment};

impl Run {
    /// Reports a failure. True if the app has been restarted on the way.
    pub(super) fn investigate(&mut self, failure: &Failure) -> Result<bool> {
        let screen = self.report.last_screen();
        // With no log, only the place tells one failure from another.
        let place = screen.clone().filter(|_| failure.finding.log.is_empty()).unwrap_or_default();
        let key = format!("{} {place}", failure.key);
        if !self.report.is_new(&key) {
            return Ok(false);
        }
        let steps = std::mem::take(&mut self.history);
        let found = Finding { screen, confirmed: Some(false), steps, ..failure.finding.clone() };
        let Some(finding) = self.report.add(key, found) else { return Ok(false) };
        self.save()?;
        if self.limits.replays == 0 {
            return Ok(false);
        }

        self.eyes.planner.reproduce(self.limits.replays)?;
        let mut worked = false;
        while self.eyes.planner.attempt(worked)? {
            // Past the time limit, a finding is still confirmed but no longer shortened.
            let is_wanted = !self.is_out_of_time() || self.report.findings[finding].confirmed == Some(false);
            let steps = if is_wanted { self.replay(failure)? } else { None };
            worked = steps.is_some();
            if let Some(steps) = steps {
                (self.report.findings[finding].steps, self.report.findings[finding].confirmed) = (steps, Some(true));
            }
        }
        self.save()?;
        Ok(true)
    }

    /// The steps of the planner's attempt, if they bring the failure back. The planner finds each control anew
    /// and judges it again, so an attempt that strays touches nothing risky.
    fn replay(&mut self, wanted: &Failure) -> Result<Option<Vec<Moment>>> {
        let (mut seen, mut failure) = self.enter()?;
        let (mut steps, mut second_looks) = (Vec::new(), 0);
        loop {
            let met = failure.or(matches!(seen.next, Next::Frozen).then(Failure::freeze));
            if met.is_some_and(|met| met.key == wanted.key) {
                return Ok(Some(steps));
            }
            let Next::Act(step) = &seen.next else { return Ok(None) };
            self.show_progress(&format!("replaying a {}: {}", wanted.finding.kind, step.description));
            let aftermath = if self.is_steady(&seen, step)? {
                let image = if seen.image.is_empty() { &self.phone.device.screenshot()?.image } else { &seen.image };
                steps.push(Moment::of(step, self.folder.keep_picture(image)?, self.size));
                self.act(step)?
            } else if second_looks < MAX_SECOND_LOOKS {
                second_looks += 1;
                self.look_again()?
            } else {
                return Ok(None);
            };
            match aftermath {
                Aftermath::InApp(next, met) => (seen, failure) = (*next, met),
                Aftermath::Gone(met) => return Ok(met.is_some_and(|met| met.key == wanted.key).then_some(steps)),
            }
        }
    }
}
