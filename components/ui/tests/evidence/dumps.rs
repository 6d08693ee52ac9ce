use tapmend_ui::{Platform, Rect, Screen};

use crate::{page, read};

#[test]
fn a_dump_reads_the_same_however_it_was_saved() {
    let clean = page("Nötes", "Add", &["milk"]);
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants = [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into_bytes(),
        format!("\n\n{clean}UI hierchary dumped to: /dev/tty\n").into_bytes(),
        utf16,
    ];
    for variant in variants {
        let model = read(&[("SCREEN.XML", &variant)]).unwrap();
        assert_eq!(model.view(0).elements(), Screen::from_dump(&clean).unwrap().elements());
    }
}

#[test]
fn surrogate_and_control_references_are_read() {
    let screen = Screen::from_dump(&page("&#55357;&#56395; Hi&#10;&#0;&#55357;", "Add", &[])).unwrap();
    assert_eq!(screen[1].text, "👋 Hi\n\u{fffd}\u{fffd}");
}

#[test]
fn an_ios_source_is_read() {
    let source = r#"<AppiumAUT><XCUIElementTypeApplication name="Notes" bundleId="com.example" x="0" y="0" width="390" height="844">
        <XCUIElementTypeSwitch name="dark" label="Dark theme" value="1" x="300" y="100" width="51" height="31"/>
        </XCUIElementTypeApplication></AppiumAUT>"#;
    let screen = Screen::from_dump(source).unwrap();
    assert_eq!((screen.platform, screen.package.as_str(), screen.width), (Platform::Ios, "com.example", 390));
    let switch = &screen[screen.at_path("/hierarchy/*[1]/*[1]").unwrap()];
    assert_eq!(
        (switch.caption(), switch.checked, switch.bounds),
        ("Dark theme", true, Rect { x: 300, y: 100, width: 51, height: 31 })
    );
}

#[test]
fn a_bad_dump_is_named_with_its_cause() {
    let whole = page("Notes", "Add", &[]);
    let nested = |depth| format!("<hierarchy>{}{}</hierarchy>", "<node>".repeat(depth), "</node>".repeat(depth));
    assert!(Screen::from_dump(&nested(200)).is_ok());
    let cases = [
        (whole[..200].to_owned(), "cut short"),
        (whole.replace("Notes", "a & b"), "not well-formed"),
        ("ERROR: could not get idle state.".to_owned(), "uiautomator failed"),
        ("<hierarchy rotation=\"0\"></hierarchy>".to_owned(), "no elements"),
        (String::new(), "empty"),
        (nested(100_000), "nested more than"),
        (format!("<hierarchy>{}</hierarchy>", "<node/>".repeat(30_000)), "more than 20000 elements"),
    ];
    for (text, cause) in cases {
        let fault = read(&[("a.xml", text.as_bytes())]).err().unwrap();
        assert!(fault.message.contains(cause) && fault.file.unwrap().path == "a.xml", "{cause}: {}", fault.message);
    }
    assert_eq!(Screen::from_dump(&whole.replace("Notes", "a & b")).unwrap_err().line, Some(4));
}

#[test]
fn every_element_is_found_again_by_its_path() {
    let screen = Screen::from_dump(&page("Notes", "Add", &["a", "b"])).unwrap();
    assert_eq!(screen.path(5), "/hierarchy/*[1]/*[3]/*[2]");
    assert!((0..screen.elements().len()).all(|element| screen.at_path(&screen.path(element)) == Some(element)));
}
