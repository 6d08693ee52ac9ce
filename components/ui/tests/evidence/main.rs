//! Reading dumps, traces, DroidBot output and saved models, and folding them into screens.

mod dumps;
mod maestro;
mod models;

use tapmend_types::files::{Area, Fault};
use tapmend_ui::evidence::Reader;
use tapmend_ui::model::AppModel;

const HEADER: &str = r#"{"format": "tapmend-trace", "version": 1, "platform": "android"}"#;

fn read(files: &[(&str, &[u8])]) -> Result<AppModel, Fault> {
    let mut reader = Reader::new(Area::Old, files.iter().map(|(path, _)| path.to_string()).collect());
    loop {
        let Some(name) = reader.wanted().next() else { return reader.finish() };
        reader.add(&name.path, files.iter().find(|(path, _)| *path == name.path).map(|(_, content)| *content))?;
    }
}

/// A titled page with a button and a list.
fn page(title: &str, button: &str, rows: &[&str]) -> String {
    let row = |text| format!(r#"<node class="android.widget.TextView" text="{text}" bounds="[0,400][1080,500]"/>"#);
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<hierarchy rotation="0">
<node class="android.widget.FrameLayout" package="com.example" bounds="[0,0][1080,1920]">
<node class="android.widget.TextView" text="{title}" bounds="[0,0][800,100]"/>
<node class="android.widget.Button" text="{button}" clickable="true" bounds="[800,0][1080,100]"/>
<node class="android.widget.ListView" bounds="[0,400][1080,1920]">{}</node>
</node>
</hierarchy>"#,
        rows.iter().map(row).collect::<String>()
    )
}
