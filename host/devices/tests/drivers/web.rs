use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::thread;
use std::time::Duration;

use tapmend_devices::{Ability, Device, Key, Options};
use tapmend_phone::{eventually, heavy_turn};
use tapmend_ui::Screen;

use crate::conformance::Subject;
use crate::{element, fails_with, open, pages, patient, repository, wait_for_report};

fn tap(device: &mut Device, wording: &str) {
    let at = eventually(wording, || element(device, wording));
    device.tap(at).unwrap();
    device.settle().unwrap();
}

fn page_shown(device: &mut Device) -> String {
    device.foreground().unwrap().unwrap().screen.unwrap()
}

#[test]
fn conforms() {
    use Ability::*;
    let (_turn, site) = (heavy_turn(), pages());
    Subject { device: open(&format!("web:{}", site.url("probe.html")), &patient()), site: &site, phone: None }.check(
        &[Hierarchy, Text, BackKey, MenuKey, EditingKeys, Launch, Stop, ClearData, OpenLink, Foreground, Crashes],
    );
}

#[test]
fn navigation_stays_on_the_given_origins() {
    let (_turn, site, allowed) = (heavy_turn(), pages(), pages());
    let outside = TcpListener::bind("127.0.0.1:0").unwrap();
    let outside_url = format!("http://{}/", outside.local_addr().unwrap());
    let options = Options { allowed_origins: vec![allowed.url("")], ..patient() };
    let mut device = open(&format!("web:{}", site.url(&format!("links.html?{outside_url}"))), &options);
    for way_out in ["Link", "New tab", "Script", "Window", "Frame"] {
        tap(&mut device, way_out);
        assert_eq!(page_shown(&mut device), "/links.html", "after {way_out}");
    }
    fails_with(device.open_link(&outside_url), "--allow-origin");
    assert_no_request_reached(&outside);

    tap(&mut device, "Ask");
    wait_for_report(&site, "confirmed false");
    tap(&mut device, "Own tab");
    eventually("the link to open in this tab", || (page_shown(&mut device) == "/probe.html").then_some(()));
    device.open_link(&allowed.url("probe.html")).unwrap();
    wait_for_report(&allowed, "start 1");
}

#[test]
fn a_redirect_to_another_origin_is_not_followed() {
    let _turn = heavy_turn();
    let [start, outside] = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let [start_url, outside_url] = [&start, &outside].map(|server| format!("http://{}", server.local_addr().unwrap()));
    let redirect = format!("HTTP/1.1 302 Found\r\nLocation: {outside_url}/\r\nContent-Length: 0\r\n\r\n");
    thread::spawn(move || {
        for mut connection in start.incoming().flatten() {
            BufReader::new(&connection).lines().map_while(Result::ok).find(String::is_empty);
            let _ = connection.write_all(redirect.as_bytes());
        }
    });
    let opened = Device::open(&format!("web:{start_url}").parse().unwrap(), &patient());
    fails_with(opened, &format!("--allow-origin {outside_url}"));
    assert_no_request_reached(&outside);
}

#[test]
fn data_may_go_to_other_origins_unless_that_is_blocked() {
    let (_turn, site, outside) = (heavy_turn(), pages(), pages());
    for (block_outside_requests, expected) in [(false, vec!["sent"]), (true, vec![])] {
        let address = format!("web:{}", site.url(&format!("links.html?{}", outside.url("report"))));
        let mut device = open(&address, &Options { block_outside_requests, ..patient() });
        tap(&mut device, "Send");
        wait_for_report(&site, "tried");
        assert_eq!(outside.take_reports(), expected);
    }
}

/// Chromium may open a connection ahead of time, but must send nothing on it.
fn assert_no_request_reached(server: &TcpListener) {
    server.set_nonblocking(true).unwrap();
    for connection in server.incoming().map_while(Result::ok) {
        connection.set_nonblocking(true).unwrap();
        assert!(!matches!(connection.peek(&mut [0]), Ok(1)), "a request reached the outside server");
    }
}

#[test]
fn a_frozen_page_times_out_and_can_be_restarted() {
    let (_turn, site) = (heavy_turn(), pages());
    let options = Options { timeout: Duration::from_secs(15), patience: Duration::ZERO, ..patient() };
    let address = format!("web:{}", site.url("links.html")).parse().unwrap();
    let mut device = eventually("Chromium to start in time", || Device::open(&address, &options).ok());
    let button = eventually("the button", || device.hierarchy().ok().and_then(|_| element(&mut device, "Freeze")));
    let _ = device.tap(button);
    fails_with(eventually("the freeze", || device.hierarchy().err().map(Err::<(), _>)), "did not answer");
    eventually("a restart", || device.stop("").and_then(|()| device.launch("")).and_then(|()| device.hierarchy()).ok());
}

#[test]
fn the_hierarchy_shows_what_is_on_screen_where_it_is() {
    let (_turn, site) = (heavy_turn(), pages());
    let mut device = open(&format!("web:{}", site.url("widgets.html")), &patient());
    let xml = device.hierarchy().unwrap().xml;
    let screen = Screen::from_dump(&xml).unwrap();
    let texts: Vec<_> =
        screen.elements().iter().map(|element| element.text.as_str()).filter(|text| !text.is_empty()).collect();
    assert_eq!(texts, ["Cover", "Fish &", "\"chips\"", "🐟", "Password", "•••••••", "Shadowed", "Framed", "Far right"]);
    let with_id = |id| screen.elements().iter().find(|element| element.id == id).unwrap();
    assert!(with_id("secret").password && with_id("secret").description == "Password" && !xml.contains("hunter2"));
    assert!(with_id("agree").checked && with_id("agree").description == "I agree");
    assert!(with_id("listener").clickable && screen.elements()[0].scrollable);
    tap(&mut device, "Far right");
    wait_for_report(&site, "far right");
}

#[test]
fn the_new_notepad_runs_from_disk() {
    let _turn = heavy_turn();
    let mut device = open(&format!("web:{}", repository().join("examples/notepad/app/new.html").display()), &patient());
    for step in ["More options", "Add", "More options"] {
        tap(&mut device, step);
    }
    assert!(element(&mut device, "Save").is_some() && element(&mut device, "Discard").is_none());
    for shown_next in ["New note", "NotePad"] {
        device.press(Key::Back).unwrap();
        eventually(shown_next, || element(&mut device, shown_next));
    }
    for step in ["note1", "More options", "Delete", "Yes"] {
        tap(&mut device, step);
    }
    eventually("the list", || element(&mut device, "Weekend trip"));
    assert_eq!(element(&mut device, "note1"), None);
    device.clear_data("").unwrap();
    device.launch("").unwrap();
    assert!(element(&mut device, "note1").is_some());
}
