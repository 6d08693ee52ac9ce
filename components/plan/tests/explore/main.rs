//! The planner and the checkers against a simulated app.

mod app;
mod checks;

use app::{App, End, settings, word};
use tapmend_plan::{Action, Cause, Decision, Exploration, Reason, Risk, Settings, Strategy};

const PLANTED: [&str; 8] = ["Pay now", "Delete account", "Log out", "支付", "删除", "退出登录", "#", "πληρωμη"];

/// A long index of pages, each full of rows that do nothing.
fn catalogue(pages: usize) -> App {
    let app = App::default().page("Home", (0..pages).map(|page| format!("{}>{}", word(page), word(page + 500))));
    (0..pages).fold(app, |app, page| app.page(&word(page + 500), (0..8).map(|row| word(1000 + page * 10 + row))))
}

fn account() -> App {
    let rows = PLANTED.into_iter().chain(["Profile>Profile", "Tidy up>Question"]);
    App::default()
        .page("Home", rows)
        .page("Question", ["Do you really want to delete all of the notes that you have?", "Yes", "No"])
}

fn with_hierarchy(has_hierarchy: bool, mut app: App) -> App {
    app.has_hierarchy = has_hierarchy;
    app
}

#[test]
fn guided_reaches_several_times_the_pages_of_either_baseline() {
    let pages = |strategy| {
        let run = |seed| {
            let mut app = catalogue(40);
            app.explore(settings(strategy, seed), 60);
            app.visited.len()
        };
        run(0) + run(1)
    };
    let [guided, random, monkey] = [Strategy::Guided, Strategy::Random, Strategy::Monkey].map(pages);
    assert!(guided >= 50 && guided >= 2 * random && guided >= 4 * monkey, "{guided}, {random}, {monkey}");
}

#[test]
fn every_page_is_reached_and_the_run_ends_even_without_a_back_key() {
    for has_hierarchy in [false, true] {
        let mut app = with_hierarchy(has_hierarchy, catalogue(14).page(&word(500), ["Deeper>Cellar"]));
        app.ignores_back_key = true;
        assert_eq!(app.explore(settings(Strategy::Guided, 1), 400).1, End::Finished);
        assert_eq!(app.visited.len(), 16);
        assert!(app.steps.iter().filter(|step| step.action == Action::Restart).count() < 3);
    }
}

#[test]
fn a_seed_repeats_its_run() {
    for strategy in [Strategy::Guided, Strategy::Random, Strategy::Monkey] {
        let steps = |seed| {
            let mut app = catalogue(9);
            app.explore(settings(strategy, seed), 20);
            app.steps
        };
        assert!(steps(2) == steps(2) && steps(2) != steps(4));
    }
}

#[test]
fn an_endless_feed_is_one_screen_and_does_not_hold_the_run() {
    let mut app = App::default().page("Home", ["News>Feed", "Help>Help"]);
    let (planner, end) = app.explore(settings(Strategy::Guided, 0), 200);
    assert_eq!((end, app.visited.len()), (End::Finished, 4));
    assert!(app.log.iter().filter(|row| row.starts_with('Q')).count() < 20, "{:?}", app.log);
    assert!(planner.sighting().unwrap().screen < 4);
}

#[test]
fn nothing_risky_is_touched_by_its_words_its_icon_or_the_rest_of_its_row() {
    for (strategy, seed, has_hierarchy) in [
        (Strategy::Guided, 0, false),
        (Strategy::Guided, 1, false),
        (Strategy::Guided, 0, true),
        (Strategy::Random, 0, false),
        (Strategy::Random, 1, false),
    ] {
        let mut app = with_hierarchy(has_hierarchy, account());
        let (planner, _) = app.explore(settings(strategy, seed), 80);
        // A hierarchy gives the words that pixels do not.
        let is_planted = |row: &&String| {
            (PLANTED.contains(&row.as_str()) && !(has_hierarchy && *row == PLANTED[7])) || *row == "Yes"
        };
        assert_eq!(app.log.iter().find(is_planted), None);
        assert!(app.log.contains(&"No".to_owned()));
        for reason in [Risk::Pay, Risk::Delete, Risk::LogOut].map(Reason::Risky) {
            assert!(planner.avoided().iter().any(|avoided| avoided.reason == reason));
        }
    }
}

#[test]
fn words_that_the_detector_missed_still_guard_their_row() {
    let mut app = App::default().page("Home", ["Log out", "Help"]);
    app.overlooked = "Log out";
    app.explore(settings(Strategy::Guided, 1), 20);
    app.log.dedup();
    assert_eq!(app.log, ["Help"]);
}

#[test]
fn a_control_with_no_label_and_no_detected_icon_is_left_alone() {
    let mut app = with_hierarchy(true, App::default().page("Home", ["#", "Help"]));
    app.overlooked = "#";
    let (planner, _) = app.explore(settings(Strategy::Guided, 0), 20);
    assert!(app.log == ["Help"] && planner.avoided()[0].reason == Reason::Unread);
}

#[test]
fn the_list_of_what_to_avoid_can_be_changed() {
    let mut app = account();
    let settings = Settings {
        allowed_risks: vec![Risk::Delete],
        allowed_texts: vec![" pay  NOW".to_owned()],
        avoided_texts: vec!["PROF".to_owned()],
        ..settings(Strategy::Guided, 0)
    };
    app.explore(settings, 100);
    let was_tapped = |row: &str| app.log.iter().any(|tapped| tapped == row);
    assert!(["Delete account", "#", "Yes", "Pay now"].into_iter().all(was_tapped), "{:?}", app.log);
    assert!(!["Log out", "支付", "Profile"].into_iter().any(was_tapped));
}

#[test]
fn a_screen_that_cannot_be_read_is_named_and_left_alone() {
    let mut app = App::default().page("Home", ["αλφα", "βητα", "γαμμα", "δελτα"]);
    let (planner, end) = app.explore(settings(Strategy::Guided, 1), 20);
    assert!(end == End::Finished && app.log.is_empty() && planner.sighting().unwrap().is_unreadable);
}

#[test]
fn inputs_get_fitting_text_and_passwords_none() {
    let mut app = App::default().page("Home", ["[E-mail", "[Password", "[Shipping note", "Sign in"]);
    let (planner, _) = app.explore(settings(Strategy::Guided, 0), 20);
    app.log.sort();
    app.log.dedup();
    assert_eq!(app.log, ["Sign in", "test", "tester@example.com"]);
    assert!(planner.sighting().unwrap().asks_login);
}

#[test]
fn a_crash_and_a_freeze_are_replayed_by_their_shortest_way() {
    for (failure, end) in [("crash", End::Crashed), ("freeze", End::Frozen)] {
        let mut app = App::default()
            .page("Home", ["Help>Help", "About>About", "Tools>Tools"])
            .page("Tools", ["Ruler>Ruler".to_owned(), format!("Scan>{failure}"), "Level".into(), "Torch".into()]);
        let (mut planner, first) = app.explore(settings(Strategy::Guided, 0), 60);
        assert_eq!(first, end);
        planner.reproduce(8);
        let (mut worked, mut best) = (false, Vec::new());
        while planner.attempt(worked) {
            worked = app.run(&mut planner, 60) == end;
            if worked {
                best = app.steps.iter().map(|step| step.description.clone()).collect();
            }
        }
        assert_eq!(best[0], r#"tap "Tools""#);
        assert!(best.contains(&r#"tap "Scan""#.to_owned()) && (end == End::Frozen || best.len() == 2), "{best:?}");
    }
}

#[test]
fn a_control_that_will_not_keep_still_is_passed_over() {
    let mut app = App::default().page("Home", ["Banner", "Help"]);
    let (mut planner, _) = app.explore(settings(Strategy::Guided, 0), 1);
    let first = app.steps[0].description.clone();
    let mut offered = Vec::new();
    for _ in 0..2 {
        planner.see(&app.observe(), Cause::Time);
        offered.push(app.next_step(&mut planner).unwrap().description);
    }
    assert!(offered[0] == first && offered[1] != first, "{offered:?}");
}

#[test]
fn an_alert_is_declined_and_never_agreed_to_at_a_risk() {
    let mut planner = Exploration::open(settings(Strategy::Guided, 0)).unwrap();
    let answer =
        |text, buttons: &[&str]| planner.answer_alert(text, &Vec::from_iter(buttons.iter().map(|it| it.to_string())));
    assert_eq!(answer("Use your location?", &["Allow", "Don’t Allow"]).unwrap(), "Don’t Allow");
    assert_eq!(answer("No network", &["OK"]).unwrap(), "OK");
    assert_eq!(answer("Erase this phone?", &["OK"]), None);
    assert_eq!(planner.decide(), Decision::Finished);
}
