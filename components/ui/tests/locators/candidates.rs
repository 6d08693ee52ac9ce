use tapmend_ui::{Locator, Strategy};

use crate::{ANDROID, IOS, locator, screen};

fn best(dump: &str, element: usize, like: Option<&Locator>) -> Locator {
    Locator::candidates(&screen(dump), element, like).next().unwrap()
}

#[test]
fn the_sturdiest_locator_comes_first() {
    let cases = [
        (ANDROID, 18, "id=org.shop:id/add"),
        (ANDROID, 2, "accessibility_id=Navigate up"),
        (ANDROID, 11, r#"//android.widget.TextView[@text="Milk"]"#),
        (ANDROID, 19, r#"//*[@class="android.app.ActionBar$Tab" and @resource-id="tab_home"]"#),
        (ANDROID, 3, r#"//android.widget.TextView[starts-with(@text, "Inbox")]"#),
        (ANDROID, 4, r#"//*[@resource-id="org.shop:id/toolbar"]//android.widget.ImageView"#),
        (ANDROID, 10, r#"//android.widget.LinearLayout[@resource-id="org.shop:id/row"][.//*[@text="Milk"]]"#),
        (ANDROID, 13, r#"//*[@text="Milk"]/..//android.widget.Button[@resource-id="org.shop:id/drop"]"#),
        (ANDROID, 17, r#"//*[@text="PIN"]/following-sibling::android.widget.EditText[1]"#),
        (IOS, 2, "accessibility_id=add"),
        (IOS, 9, r#"//*[@name="Milk"]/..//XCUIElementTypeSwitch"#),
    ];
    for (dump, element, expected) in cases {
        assert_eq!(best(dump, element, None).to_string(), expected);
    }
}

#[test]
fn the_authors_shape_is_kept() {
    let cases = [
        (ANDROID, 18, "id=new_note", "id=add"),
        (ANDROID, 18, "id=org.shop:id/new_note", "id=org.shop:id/add"),
        (ANDROID, 18, r#"//android.widget.Button[@text="Add note"]"#, r#"//android.widget.Button[@text="Add"]"#),
        (ANDROID, 18, "//android.widget.TextView[ @text = 'New' ]", "//android.widget.Button[ @text = 'Add' ]"),
        (ANDROID, 18, "//*[contains(@resource-id,':id/new')]", "//*[contains(@resource-id,':id/add')]"),
        (ANDROID, 13, "//*[@text='Milk']/../*[@text='Delete']", "//*[@text='Milk']/../*[@text='Remove']"),
        (ANDROID, 13, "//*[@text='Cream']/../*[@text='Remove']", "//*[@text='Milk']/../*[@text='Remove']"),
        (ANDROID, 18, r#"android=new UiSelector().text("New")"#, r#"android=new UiSelector().text("Add")"#),
        (ANDROID, 2, r#"android=text("Up")"#, r#"android=new UiSelector().description("Navigate up")"#),
        (ANDROID, 2, "//*[@text='Up']", r#"//android.widget.ImageButton[@content-desc="Navigate up"]"#),
        (ANDROID, 18, "//android.widget.Button[3]", r#"//android.widget.Button[@resource-id="org.shop:id/add"]"#),
        (
            ANDROID,
            18,
            "//*[@label='New' or @text='New' or @text='Neu']",
            "//*[@label='New' or @text='Add' or @text='Neu']",
        ),
        (IOS, 2, "name=new", "name=add"),
        (IOS, 2, "predicate=label == 'New' AND visible == 1", "predicate=label == 'Add item' AND visible == 1"),
        (
            IOS,
            2,
            "chain=**/XCUIElementTypeLink[`name == \"new\"`]",
            "chain=**/XCUIElementTypeButton[`name == \"add\"`]",
        ),
    ];
    for (dump, element, like, expected) in cases {
        assert_eq!(best(dump, element, Some(&locator(like))).to_string(), expected);
    }
}

#[test]
fn a_text_keyword_stays_one_while_its_text_is_unambiguous() {
    let like = Locator::new(Strategy::PartialText, "Add note");
    assert_eq!(best(ANDROID, 18, Some(&like)), Locator::new(Strategy::PartialText, "Add"));
    assert_eq!(best(ANDROID, 13, Some(&like)).strategy, Strategy::XPath);
}

#[test]
fn typed_and_changing_text_is_never_written() {
    let screen = screen(ANDROID);
    let like = locator("//*[@text='old']");
    for element in 0..screen.elements().len() {
        for written in Locator::candidates(&screen, element, Some(&like)) {
            let changing = ["typed", "secret", "10:42", "Jan", "(3)"];
            assert!(!changing.iter().any(|text| written.value.contains(text)), "{written}");
        }
    }
}

#[test]
fn a_rows_id_is_not_sturdy_while_the_list_has_one_row() {
    let dump = r#"<hierarchy><node class="android.widget.ListView" package="a"><node class="a.Row">
        <node class="a.Text" resource-id="a:id/note" text="Milk"/></node></node></hierarchy>"#;
    assert_eq!(best(dump, 2, Some(&locator("id=old"))).to_string(), r#"//a.Text[@text="Milk"]"#);
}

#[test]
fn an_id_without_a_package_is_written_as_one_only_where_the_author_could() {
    let tags = r#"<hierarchy><node class="a.View" package="a" resource-id="login"/></hierarchy>"#;
    assert_eq!(best(tags, 0, Some(&locator("id=sign_in"))).to_string(), "id=login");
    assert_eq!(best(tags, 0, None).strategy, Strategy::XPath);
    assert_eq!(best(ANDROID, 19, Some(&locator("id=home"))).strategy, Strategy::XPath);
}
