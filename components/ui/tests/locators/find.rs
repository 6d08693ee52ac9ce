use tapmend_ui::locator::LocatorError;
use tapmend_ui::{Element, Locator, Platform, Screen, Strategy};

use crate::{ANDROID, IOS, locator, screen};

fn check(dump: &str, cases: &[(&str, &[usize])]) {
    let screen = screen(dump);
    for (written, expected) in cases {
        assert_eq!(locator(written).find(&screen).as_deref(), Ok(*expected), "{written}");
    }
}

fn fault(dump: &str, written: &str) -> LocatorError {
    Locator::parse(written).and_then(|locator| locator.find(&screen(dump))).expect_err(written)
}

#[test]
fn notation_follows_appium_library() {
    assert_eq!(locator("save"), Locator::new(Strategy::Id, "save"));
    assert_eq!(locator(" Accessibility_ID = a=b "), Locator::new(Strategy::AccessibilityId, "a=b"));
    assert_eq!(locator("/hierarchy/a").strategy, Strategy::Id);
    for written in ["id=save", "//a[@b='c']", "xpath=(//a)[1]", "chain=**/*", "android=text(\"a\")"] {
        assert_eq!(locator(written).to_string(), written);
    }
}

#[test]
fn android_ids_are_completed_with_the_package() {
    check(
        ANDROID,
        &[
            ("add", &[18]),
            ("id=org.shop:id/title", &[7, 11]),
            ("id=other:id/add", &[]),
            ("id=Add", &[]),
            ("id=tab_home", &[19]),
            ("accessibility_id=Navigate up", &[2]),
            ("class=.Button", &[9, 13, 18]),
            ("//android.app.ActionBar.Tab", &[19]),
        ],
    );
}

#[test]
fn xpath_2_string_functions_work() {
    check(
        ANDROID,
        &[
            ("//*[ends-with(@resource-id, '/add')]", &[18]),
            ("//*[lower-case(@text)='milk']", &[11]),
            (r"//*[matches(@text, '^\d+:\d+$')]", &[8]),
            ("//*[matches(@text, 'MILK', 'i')]", &[11]),
        ],
    );
}

#[test]
fn ui_selectors_search_as_uiautomator_does() {
    check(
        ANDROID,
        &[
            (r#"android=new UiSelector().text("Remove")"#, &[9, 13]),
            (r#"android=new UiSelector().text("Remove").instance(1)"#, &[13]),
            (r#"android=textContains("MIL")"#, &[11]),
            (r#"android=UiSelector().textMatches("Mil")"#, &[]),
            (r#"android=.resourceIdMatches(".*:id/add").clickable(true);"#, &[18]),
            (r#"android=new UiSelector().className(android.widget.ImageView).index(3)"#, &[4]),
            (r#"android=text("Add"); text("Milk"); text("Add")"#, &[18, 11]),
            (r#"android=text("Milk").fromParent(new UiSelector().text("Remove"))"#, &[13]),
            (r#"android=resourceId("org.shop:id/row").childSelector(className("android.widget.TextView"))"#, &[7, 11]),
            (r#"android=scrollable(true).childSelector(text("Remove").instance(1))"#, &[13]),
            (r#"android=new UiScrollable(scrollable(true)).setMaxSearchSwipes(5).scrollIntoView(text("Milk"))"#, &[11]),
            (r#"android=new UiScrollable(new UiSelector().scrollable(true)).scrollTextIntoView("Milk")"#, &[11]),
            (
                r#"android=new UiScrollable(scrollable(true)).getChildByText(resourceId("org.shop:id/row"), "Milk")"#,
                &[10],
            ),
            (r#"android=new UiScrollable(scrollable(true)).scrollForward()"#, &[5]),
        ],
    );
}

#[test]
fn ios_strategies_search_as_web_driver_agent_does() {
    check(
        IOS,
        &[
            ("name=add", &[2]),
            ("accessibility_id=add", &[2]),
            ("accessibility_id=Add item", &[]),
            ("class=Switch", &[6, 9]),
            ("xpath=/XCUIElementTypeApplication/*/*[@label='Add item']", &[2]),
            ("predicate=type == 'XCUIElementTypeSwitch' AND value == 1", &[6]),
            ("predicate=label BEGINSWITH[c] 'add' && isWDVisible == YES", &[2]),
            ("predicate=label ==[cd] 'cafe' or name LIKE 'M?l*'", &[5, 8]),
            ("predicate=name IN {'add', 'Milk'} AND NOT (rect.x BETWEEN {5, 20})", &[8]),
            (r"predicate=label MATCHES '\\w+ item'", &[2]),
            ("chain=XCUIElementTypeWindow/XCUIElementTypeButton", &[2]),
            ("chain=XCUIElementTypeButton", &[]),
            ("chain=**/XCUIElementTypeCell/XCUIElementTypeSwitch[-1]", &[9]),
            ("chain=**/XCUIElementTypeCell[$name == 'Milk'$]/*[2]", &[9]),
            ("chain=**/XCUIElementTypeStaticText[`label != \"Milk\"`][1]", &[5]),
        ],
    );
}

#[test]
fn text_keywords_search_what_appium_library_searches() {
    let find = |dump, strategy, text| Locator::new(strategy, text).find(&screen(dump));
    assert_eq!(find(ANDROID, Strategy::PartialText, "Inbox"), Ok(vec![3]));
    assert_eq!(find(ANDROID, Strategy::Text, "Inbox"), Ok(vec![]));
    assert_eq!(find(ANDROID, Strategy::PartialText, "Navigate"), Ok(vec![]));
    assert_eq!(find(ANDROID, Strategy::PageText, "Navigate"), Ok(vec![2]));
    assert_eq!(find(ANDROID, Strategy::PageText, "widget.ImageView"), Ok(vec![4]));
    assert_eq!(find(ANDROID, Strategy::PageText, "Tea & cake"), Ok(vec![]));
    assert_eq!(find(IOS, Strategy::Text, "add"), Ok(vec![2]));
    assert_eq!(find(IOS, Strategy::PartialText, "item"), Ok(vec![2]));
    assert!(find(ANDROID, Strategy::Text, "say \"hi\"").is_err());
}

#[test]
fn screens_from_pixels_resolve_on_their_typed_fields() {
    let button = Element { class: "button".into(), text: "5 left".into(), clickable: true, ..Element::default() };
    let screen = Screen::new(Platform::Android, String::new(), vec![Element::default(), button]);
    assert_eq!(locator("//*[@text and @clickable='true']").find(&screen), Ok(vec![1]));
    assert_eq!(Locator::candidates(&screen, 1, None).collect::<Vec<_>>(), [locator("//*[@text=\"5 left\"]")]);
}

#[test]
fn what_the_driver_rejects_is_invalid() {
    for written in [
        "",
        "xpaht=//a",
        "(//a[@text='x'])[1]",
        "name=Add",
        "predicate=name == 'a'",
        "//a[@text='x'",
        "//a[@text='x]",
        "//a[contain(@text, 'x')]",
        "//a[contains(@text)]",
        "//a/",
        "xpath=count(//a)",
        "android=new UiSelector().txt(\"a\")",
        "android=text('a')",
        "android=textMatches(\"a)(b\")",
    ] {
        assert!(matches!(fault(ANDROID, written), LocatorError::Invalid(_)), "{written}");
    }
    for written in ["android=text(\"a\")", "predicate=name = ", "predicate=name 'a'", "chain=**/Button", "chain=*[0]"] {
        assert!(matches!(fault(IOS, written), LocatorError::Invalid(_)), "{written}");
    }
}

#[test]
fn what_a_dump_cannot_settle_is_unsupported() {
    for written in [
        "css=.a",
        "//*[@text eq 'a']",
        "//*[@text = ('a', 'b')]",
        "//*[@text='it''s']",
        "//*[exists(@text)]",
        "//*[some $a in @* satisfies $a = 'x']",
        "//a/(b|c)",
        "android=textMatches(\"(?!a).*\")",
    ] {
        assert!(matches!(fault(ANDROID, written), LocatorError::Unsupported(_)), "{written}");
    }
}

#[test]
fn nesting_length_and_cost_are_bounded() {
    let nested = |depth| format!("xpath={}//*[@text='Add']{}", "(".repeat(depth), ")".repeat(depth));
    check(ANDROID, &[(&nested(31), &[18]), (&format!("//*[{}@text='Add']", "@a='b' or ".repeat(500)), &[18])]);
    for written in [
        nested(32),
        format!("//*[@text='{}']", "a".repeat(10_000)),
        format!("//*{}{}", "[//*".repeat(8), "]".repeat(8)),
        "//*[matches(@text, '((a{100}){100}){100}')]".to_owned(),
    ] {
        assert!(matches!(fault(ANDROID, &written), LocatorError::Unsupported(_)), "{written:.60}");
    }
}

#[test]
fn damaged_locators_never_panic() {
    let screens = [screen(ANDROID), screen(IOS)];
    let mut random = fastrand::Rng::with_seed(1);
    let sound = [
        "xpath=(//a.b[contains(@text, \"é\") and not(@x > 1.5)]/../following-sibling::*[last()])[2]",
        r#"android=new UiScrollable(scrollable(true)).getChildByText(text("é\"").instance(1), "b", true)"#,
        "predicate=NOT (name IN {'é', \"b\\n\"}) OR label LIKE[c] '*a' && x >= 1",
        "chain=**/XCUIElementTypeCell[$name == 'é$$'$][`label == \"b\"`]/*[-1]",
    ];
    for _ in 0..20_000 {
        let mut written: Vec<char> = sound[random.usize(..sound.len())].chars().collect();
        for _ in 0..random.usize(1..4) {
            let (at, other) = (random.usize(..written.len()), written[random.usize(..written.len())]);
            if random.bool() { written.insert(at, other) } else { _ = written.remove(at) }
        }
        let Ok(damaged) = Locator::parse(&written.iter().collect::<String>()) else { continue };
        for screen in &screens {
            assert!(damaged.find(screen).is_err() || damaged.validate().is_ok(), "{damaged}");
            let written = Locator::candidates(screen, 2, Some(&damaged)).next().unwrap();
            assert_eq!(written.find(screen), Ok(vec![2]));
        }
    }
}

#[test]
fn wording_is_the_visible_text_that_a_locator_insists_on() {
    let wording = |written| locator(written).wording();
    assert_eq!(wording("//a[@resource-id='x'][contains(@text, 'Saved')]/b['2'=@text]"), ["Saved", "2"]);
    assert_eq!(wording(r#"//a[@text=concat("a", '"', "b")]"#), ["a\"b"]);
    assert_eq!(wording(r#"android=description("d").textStartsWith("Total")"#), ["Total"]);
    assert_eq!(wording("chain=**/*[`name == 'n' AND label == 'Done'`]"), ["Done"]);
    assert!(wording("id=Saved").is_empty());
}

#[test]
fn counting_or_class_alone_is_positional() {
    let positional = [
        "class=a.B",
        "//a.B",
        "//*[@resource-id='l']/*[2]",
        "xpath=(//*[@text='a'])[2]",
        "android=text(\"a\").instance(1)",
    ];
    let named = ["id=a", "//a[@text='b']", "//*[@text='a']/following-sibling::b[1]", "predicate=name == 'a'"];
    assert!(positional.iter().all(|written| locator(written).is_positional()));
    assert!(!named.iter().any(|written| locator(written).is_positional()));
}
