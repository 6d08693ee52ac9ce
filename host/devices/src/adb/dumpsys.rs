//! Reads the reports of `dumpsys` and `wm`, whose wording differs between Android versions.

use std::sync::LazyLock;

use regex::Regex;

use crate::{Foreground, TouchArea};

macro_rules! pattern {
    ($source:literal) => {{
        static PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new($source).expect("the pattern is valid"));
        &*PATTERN
    }};
}

/// From `wm size` followed by `dumpsys display`. An override comes last and wins; neither size follows rotation.
pub fn touch_area(report: &str) -> Option<TouchArea> {
    let size = pattern!(r"(?:Physical|Override) size: (\d+)x(\d+)").captures_iter(report).last()?;
    let (across, down) = (size[1].parse().ok()?, size[2].parse().ok()?);
    let turns = pattern!(r"\borientation=([0-3])").captures(report).and_then(|found| found[1].parse().ok());
    let quarter_turns = turns.unwrap_or(0);
    let (width, height) = if quarter_turns % 2 == 1 { (down, across) } else { (across, down) };
    Some(TouchArea { width, height, quarter_turns })
}

/// The physical display behind logical display 0, which is the one that `input` touches.
pub fn main_display(report: &str) -> Option<String> {
    Some(pattern!(r"displayId=0, uniqueId='local:(\d+)'").captures(report)?[1].to_owned())
}

pub fn first_display(report: &str) -> Option<String> {
    Some(pattern!(r"Display (\d+) ").captures(report)?[1].to_owned())
}

pub fn is_asleep(power: &str) -> bool {
    pattern!(r"mWakefulness=(Asleep|Dozing)").is_match(power)
}

/// Flags are written as names from Android 8.1, and as one hexadecimal number before.
pub fn shows_secure_window(windows: &str) -> bool {
    const FLAG_SECURE: u32 = 0x2000;
    let is_secure = |flags: &str| match flags.strip_prefix('#') {
        Some(hex) => {
            hex.split(' ').next().and_then(|hex| u32::from_str_radix(hex, 16).ok()).unwrap_or(0) & FLAG_SECURE > 0
        }
        None => flags.split_whitespace().any(|flag| flag == "SECURE"),
    };
    let mut shown = windows.split("Window #").filter(|window| window.contains("mHasSurface=true"));
    shown.any(|window| pattern!(r"\bfl=(.*)").captures(window).is_some_and(|flags| is_secure(&flags[1])))
}

/// Either line may be `null`, or appear once for each display.
pub fn focused_activity(windows: &str) -> Option<Foreground> {
    activity(pattern!(r"mFocusedApp=.*ActivityRecord\{\S+ u\d+ ([\w.]+)/([\w.$]+)"), windows)
        .or_else(|| activity(pattern!(r"mCurrentFocus=Window\{\S+ u\d+ ([\w.]+)/([\w.$]+)"), windows))
}

pub fn resumed_activity(activities: &str) -> Option<Foreground> {
    activity(pattern!(r"ResumedActivity[:=] ?ActivityRecord\{\S+ u\d+ ([\w.]+)/([\w.$]+)"), activities)
}

fn activity(pattern: &Regex, report: &str) -> Option<Foreground> {
    let (_, [package, name]) = pattern.captures(report)?.extract();
    Some(Foreground::android(package, name))
}

impl Foreground {
    /// An activity's name that starts with a dot is relative to its package.
    pub(crate) fn android(package: &str, activity: &str) -> Self {
        let prefix = if activity.starts_with('.') { package } else { "" };
        Self { app: package.to_owned(), screen: Some(format!("{prefix}{activity}")) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_foreground_is_found_in_each_wording() {
        let expected = Some(Foreground { app: "org.shop".to_owned(), screen: Some("org.shop.Cart".to_owned()) });
        for report in [
            "mFocusedApp=null\nmFocusedApp=ActivityRecord{1a u0 org.shop/.Cart t3}",
            "mFocusedApp=AppWindowToken{9 token=Token{8 ActivityRecord{1a u10 org.shop/.Cart t3}}}",
            "mFocusedApp=null\nmCurrentFocus=null\nmCurrentFocus=Window{2b u0 org.shop/org.shop.Cart}",
        ] {
            assert_eq!(focused_activity(report), expected, "{report}");
        }
        for label in ["mResumedActivity: ", "ResumedActivity:", "topResumedActivity="] {
            assert_eq!(resumed_activity(&format!("{label}ActivityRecord{{1a u0 org.shop/.Cart t3}}")), expected);
        }
        assert_eq!(focused_activity("mCurrentFocus=Window{2b u0 NotificationShade}"), None);
    }

    #[test]
    fn an_overridden_size_wins_and_turns_with_the_device() {
        let area = touch_area("Physical size: 1440x3200\nOverride size: 1080x2400\n valid=true, orientation=3,");
        assert_eq!(area, Some(TouchArea { width: 2400.0, height: 1080.0, quarter_turns: 3 }));
    }

    #[test]
    fn only_a_secure_window_on_screen_counts() {
        assert!(shows_secure_window("Window #1 a:\n fl=LAYOUT_IN_SCREEN SECURE\n mHasSurface=true"));
        assert!(shows_secure_window("Window #1 a:\n ty=1 fl=#81812100 pfl=0x20000\n mHasSurface=true"));
        assert!(!shows_secure_window("Window #1 a:\n fl=SECURE\n mHasSurface=false\nWindow #2 b:\n mHasSurface=true"));
    }
}
