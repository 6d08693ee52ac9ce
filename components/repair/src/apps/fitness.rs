//! Notices evidence that cannot be compared, so that it is named instead of being read as a broken app.

use std::collections::BTreeSet;

use tapmend_ui::model::AppModel;

use super::Apps;

pub enum Unfit {
    OtherApp(String),
    StuckAtLogin(String),
    /// Ids can still be compared, but a change of wording proves nothing.
    OtherLanguage(String),
}

pub fn unfitness(apps: &Apps) -> Option<Unfit> {
    let pairs = apps.old.screens().filter_map(|old| Some((old, apps.partner(old)?)));
    let likeness: Vec<_> = pairs.map(|screens| apps.similarity.of_screens(screens)).collect();
    let alike = likeness.iter().filter(|it| it.score() >= 0.3).count();

    let (old_apps, new_apps) = (packages(apps.old), packages(apps.new));
    if apps.old.view(0).platform != apps.new.view(0).platform {
        return Some(Unfit::OtherApp("one version's evidence is of Android and the other's of iOS".to_owned()));
    }
    if !old_apps.is_empty()
        && !new_apps.is_empty()
        && old_apps.is_disjoint(&new_apps)
        && alike * 2 < apps.old.screens().len()
    {
        let [old, new] = [old_apps, new_apps].map(|all| all.into_iter().collect::<Vec<_>>().join(", "));
        return Some(Unfit::OtherApp(format!("the evidence is of two different apps: {old} and {new}")));
    }

    let asks_password = |model: &AppModel, screen| {
        model.view(model.screen(screen).observations[0]).elements().iter().any(|element| element.password)
    };
    let logins = apps.new.screens().filter(|&screen| asks_password(apps.new, screen)).count();
    let beyond_login = || apps.old.screens().filter(|&screen| !asks_password(apps.old, screen));
    let never_reached = beyond_login().all(|screen| apps.partner(screen).is_none_or(|it| asks_password(apps.new, it)));
    if logins > 0 && apps.new.screens().len() <= logins + 3 && beyond_login().count() > 1 && never_reached {
        return Some(Unfit::StuckAtLogin(
            "the new evidence is stuck at a login: record it again, logged in".to_owned(),
        ));
    }

    let with_same_ids: Vec<_> = likeness.iter().filter(|it| it.ids >= 0.7).collect();
    let translated = with_same_ids.iter().filter(|it| it.words < 0.2 && it.same_title == Some(false)).count();
    (translated * 2 > with_same_ids.len()).then(|| {
        let message = "the two versions share their ids but hardly any words, so one may be in another language; \
                       no repair is sure until both are recorded in the same one";
        Unfit::OtherLanguage(message.to_owned())
    })
}

/// The apps seen, without the system's own dialogs.
fn packages(model: &AppModel) -> BTreeSet<&str> {
    let all = model.observations.iter().map(|observation| observation.screen.package.as_str());
    let is_system = |package: &str| {
        package == "android"
            || ["permissioncontroller", "packageinstaller", "systemui"].iter().any(|it| package.ends_with(it))
    };
    all.filter(|package| !package.is_empty() && !is_system(package)).collect()
}
