//! A screen as a picture: its screenshot, or a wireframe where it has none, with elements outlined.

use std::cmp::Reverse;

use leptos::prelude::*;
use tapmend_messages::Picture;
use tapmend_types::ui::{Element, Rect};

use crate::session::Session;
use crate::widgets::shortened;

/// A web view can hold thousands of nodes, and a wireframe of more than these shows nothing more.
const MAX_DRAWN: usize = 600;

#[derive(Clone, Copy)]
pub struct Mark {
    pub element: u32,
    pub class: &'static str,
}

/// Lets the user point at an element and pick it.
#[derive(Clone, Copy)]
pub struct Picker {
    pub pointed: RwSignal<Option<u32>>,
    pub pick: Callback<u32>,
}

pub fn view(session: Session, observation: u32, marks: Vec<Mark>, picker: Option<Picker>) -> AnyView {
    let picture = session.picture(observation);
    let drawing = move || picture.get().map(|picture| draw(&picture, &marks, picker));
    view! { <div class="phone">{drawing}</div> }.into_any()
}

fn draw(picture: &Picture, marks: &[Mark], picker: Option<Picker>) -> AnyView {
    let (width, height) = (picture.observation.width.max(1), picture.observation.height.max(1));
    let elements = &picture.observation.elements;
    let bounds = |element: u32| elements.get(element as usize).map(|element| element.bounds);
    // The wireframe also stands in for a screenshot that the browser cannot decode.
    let has_screenshot = RwSignal::new(picture.url.is_some());
    let (url, drawn) = (picture.url.clone(), elements.clone());
    let background = move || match &url {
        Some(url) if has_screenshot.get() => view! {
            <image
                href=url.clone()
                width=width
                height=height
                preserveAspectRatio="none"
                on:error=move |_| has_screenshot.set(false)
            />
        }
        .into_any(),
        _ => wireframe(&drawn, width.min(height) as i32),
    };
    // A text's box hugs its letters, which an outline on the box itself would hide.
    let gap = (width / 70) as i32;
    let outlines = marks.iter().filter_map(|mark| {
        let inner = bounds(mark.element)?;
        let (x, y) = (inner.x.saturating_sub(gap).max(0), inner.y.saturating_sub(gap).max(0));
        let (right, bottom) = (
            inner.right().saturating_add(gap).min(width as i32),
            inner.bottom().saturating_add(gap).min(height as i32),
        );
        let outer = Rect { x, y, width: right.saturating_sub(x), height: bottom.saturating_sub(y) };
        Some(boxed(outer, format!("mark {}", mark.class)))
    });
    let targets = picker.map(|Picker { pointed, pick }| {
        let mut candidates: Vec<_> =
            picture.candidates.iter().filter_map(|it| Some((it, bounds(it.element)?))).collect();
        // Smaller elements lie on top, or they could not be clicked.
        candidates.sort_by_key(|(_, bounds)| Reverse(bounds.area()));
        let targets = candidates.into_iter().map(|(candidate, bounds)| {
            let element = candidate.element;
            view! {
                <rect
                    class="target"
                    class:pointed=move || pointed.get() == Some(element)
                    on:click=move |_| pick.run(element)
                    x=bounds.x
                    y=bounds.y
                    width=bounds.width
                    height=bounds.height
                >
                    {leptos::svg::title().child(candidate.label.clone())}
                </rect>
            }
        });
        targets.collect_view()
    });
    let kind = move || if has_screenshot.get() { "Screenshot" } else { "Wireframe of the screen" };
    view! {
        <svg role="img" aria-label=kind viewBox=format!("0 0 {width} {height}")>
            {background}
            <g>{outlines.collect_view()}</g>
            <g>{targets}</g>
        </svg>
    }
    .into_any()
}

fn wireframe(elements: &[Element], screen_width: i32) -> AnyView {
    let mut is_parent = vec![false; elements.len()];
    for parent in elements.iter().filter_map(|element| element.parent) {
        is_parent[parent as usize] = true;
    }
    let shown = elements.iter().zip(is_parent).filter(|(element, _)| element.visible && element.bounds.area() > 0);
    let shapes = shown.filter_map(|(element, is_parent)| {
        let caption = if is_parent { "" } else { element.caption() };
        let class = match element {
            _ if element.is_input() => "input",
            _ if element.parent.is_none() => "window",
            _ if element.clickable || element.checkable => "control",
            _ if is_parent => return None,
            _ if element.short_class().contains("Image") => "image",
            _ if caption.is_empty() => return None,
            _ => "words",
        };
        let is_centred = class == "image" || element.short_class().contains("Button") && !element.checkable;
        Some(view! {
            {boxed(element.bounds, class.to_owned())}
            {words(caption, element.bounds, screen_width, is_centred)}
        })
    });
    view! { <g class="wireframe">{shapes.take(MAX_DRAWN).collect_view()}</g> }.into_any()
}

fn boxed(bounds: Rect, class: String) -> AnyView {
    view! { <rect class=class x=bounds.x y=bounds.y width=bounds.width.max(0) height=bounds.height.max(0) /> }
        .into_any()
}

/// One line, sized to its box where that stays readable. The inner `svg` cuts off what does not fit.
fn words(caption: &str, bounds: Rect, screen_width: i32, is_centred: bool) -> Option<AnyView> {
    let caption = shortened(caption, 60);
    let half_ems: i32 = caption.chars().map(|letter| if letter.len_utf8() > 2 { 2 } else { 1 }).sum();
    let fitting = (bounds.width / (half_ems + 1)).saturating_mul(7) / 4;
    let size = fitting.clamp(screen_width / 36, screen_width / 23).min(bounds.height).max(1);
    let is_centred = is_centred && size <= fitting;
    let (x, anchor) = if is_centred { (bounds.width / 2, "middle") } else { (size / 4, "start") };
    (!caption.is_empty()).then(|| {
        view! {
            <svg x=bounds.x y=bounds.y width=bounds.width height=bounds.height>
                <text x=x y="50%" font-size=size text-anchor=anchor>
                    {caption}
                </text>
            </svg>
        }
        .into_any()
    })
}
