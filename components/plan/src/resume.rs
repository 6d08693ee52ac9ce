//! Starts a map from the model of an earlier run.

use tapmend_types::files::Area;
use tapmend_ui::Action;
use tapmend_ui::evidence::Reader;

use crate::map::{Arrival, Map};
use crate::scene::{Scene, Source};
use crate::steps::Deed;
use crate::{Abilities, guided};

const FILE: &str = "model.json";

pub fn map_of(saved: &str, abilities: Abilities) -> Result<Map, String> {
    let mut reader = Reader::new(Area::New, vec![FILE.to_owned()]);
    let model = reader.add(FILE, Some(saved.as_bytes())).and_then(|()| reader.finish()).map_err(|it| it.message)?;
    let mut map = Map::default();
    let mut scenes: Vec<(Scene, Option<usize>)> =
        model.observations.iter().map(|it| (Scene::recorded(it), None)).collect();
    let locate = |map: &mut Map, (scene, known): &mut (Scene, Option<usize>), way: Option<(Deed, usize)>| match *known {
        Some(view) => Arrival { view, novelty: 0.0 },
        None => {
            let arrival = map.locate(scene, way);
            map.views[arrival.view].choices = guided::choices(scene, abilities, |_| true);
            *known = Some(arrival.view);
            arrival
        }
    };
    for connection in model.connections() {
        let from = locate(&mut map, &mut scenes[connection.source], None).view;
        let Some(deed) = deed(&scenes[connection.source].0, &connection.action) else { continue };
        map.moved_to(from);
        let arrival = connection.destination.map(|to| locate(&mut map, &mut scenes[to], Some((deed, from))));
        map.learn(from, deed, arrival.as_ref());
    }
    Ok(map)
}

fn deed(scene: &Scene, action: &Action) -> Option<Deed> {
    let key = |element: usize| {
        let source =
            scene.tree.as_ref().map_or(Source::Mark(element), |it| Source::Element(it.screen.tap_owner(element)));
        Some(scene.controls.iter().find(|control| control.source == source)?.key)
    };
    match action {
        Action::Tap(element) => key(*element).map(Deed::Tap),
        Action::LongPress(element) => key(*element).map(Deed::LongPress),
        Action::Type { element, .. } => key(*element).map(Deed::Fill),
        Action::Key(key) if key == "back" => Some(Deed::Back),
        Action::Key(key) if key == "menu" => Some(Deed::Menu),
        Action::Swipe(direction) => Some(Deed::Swipe(*direction)),
        Action::Key(_) | Action::Other => None,
    }
}
