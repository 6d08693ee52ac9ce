//! Resolving and writing locators, on small screens and against lxml on random ones.

mod against_lxml;
mod candidates;
mod find;
mod maestro;
mod risk;

use tapmend_ui::{Locator, Screen};

const ANDROID: &str = r#"<hierarchy rotation="0">
<node class="android.widget.FrameLayout" package="org.shop" bounds="[0,0][1080,1920]">
  <node class="android.view.ViewGroup" resource-id="org.shop:id/toolbar" index="0">
    <node class="android.widget.ImageButton" content-desc="Navigate up" clickable="true" index="0"/>
    <node class="android.widget.TextView" text="Inbox (3)" index="2"/>
    <node class="android.widget.ImageView" clickable="true" index="3"/>
  </node>
  <node class="androidx.recyclerview.widget.RecyclerView" resource-id="org.shop:id/list" scrollable="true" index="1">
    <node class="android.widget.LinearLayout" resource-id="org.shop:id/row" index="0">
      <node class="android.widget.TextView" resource-id="org.shop:id/title" text="Tea &amp; cake"/>
      <node class="android.widget.TextView" resource-id="org.shop:id/time" text="10:42"/>
      <node class="android.widget.Button" resource-id="org.shop:id/drop" text="Remove" clickable="true"/>
    </node>
    <node class="android.widget.LinearLayout" resource-id="org.shop:id/row" index="1">
      <node class="android.widget.TextView" resource-id="org.shop:id/title" text="Milk"/>
      <node class="android.widget.TextView" resource-id="org.shop:id/time" text="Jan 3"/>
      <node class="android.widget.Button" resource-id="org.shop:id/drop" text="Remove" clickable="true"/>
    </node>
  </node>
  <node class="android.widget.TextView" text="Name"/>
  <node class="android.widget.EditText" text="typed"/>
  <node class="android.widget.TextView" text="PIN"/>
  <node class="android.widget.EditText" text="secret" password="true"/>
  <node class="android.widget.Button" resource-id="org.shop:id/add" text="Add" clickable="true"/>
  <node class="android.app.ActionBar$Tab" resource-id="tab_home"/>
</node></hierarchy>"#;

const IOS: &str = r#"<AppiumAUT><XCUIElementTypeApplication type="XCUIElementTypeApplication" name="Shop">
<XCUIElementTypeWindow type="XCUIElementTypeWindow" visible="true">
  <XCUIElementTypeButton type="XCUIElementTypeButton" name="add" label="Add item" visible="true" x="10"/>
  <XCUIElementTypeTable type="XCUIElementTypeTable">
    <XCUIElementTypeCell type="XCUIElementTypeCell">
      <XCUIElementTypeStaticText type="XCUIElementTypeStaticText" name="Café" label="Café" value="Café"/>
      <XCUIElementTypeSwitch type="XCUIElementTypeSwitch" value="1" visible="false"/>
    </XCUIElementTypeCell>
    <XCUIElementTypeCell type="XCUIElementTypeCell">
      <XCUIElementTypeStaticText type="XCUIElementTypeStaticText" name="Milk" label="Milk" value="Milk"/>
      <XCUIElementTypeSwitch type="XCUIElementTypeSwitch" value="0"/>
    </XCUIElementTypeCell>
  </XCUIElementTypeTable>
</XCUIElementTypeWindow></XCUIElementTypeApplication></AppiumAUT>"#;

fn screen(dump: &str) -> Screen {
    Screen::from_dump(dump).unwrap()
}

fn locator(written: &str) -> Locator {
    Locator::parse(written).unwrap()
}
