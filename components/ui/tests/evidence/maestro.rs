use serde_json::{Value, json};

use crate::read;

fn view(class: &str, id: &str, description: &str, children: &[Value]) -> Value {
    let attributes = json!({"class": class, "resource-id": id, "accessibilityText": description,
        "bounds": "[0,0][1080,1920]", "ignoreBoundsFiltering": "false"});
    json!({"attributes": attributes, "children": children, "enabled": true})
}

#[test]
fn both_layouts_give_the_apps_window_alone() {
    let button = view("android.widget.Button", "com.example:id/add", "<Add> & \"more\"", &[]);
    let windows = [
        view("android.widget.FrameLayout", "com.android.systemui:id/status_bar", "", &[]),
        view("android.widget.FrameLayout", "android:id/content", "", &[button]),
    ];
    let tree = json!({"attributes": {"ignoreBoundsFiltering": "false"}, "children": [{"children": windows}]});
    let commands = json!([
        {"command": {"inputTextCommand": {"text": "x"}}, "metadata": {"status": "COMPLETED"}},
        {"command": {}, "metadata": {"status": "FAILED", "error": {"message": "not found", "hierarchyRoot": tree}}},
    ]);
    for (path, content) in [("commands-(a).json", commands), ("a/screen-hierarchy/step-2.json", tree)] {
        let model = read(&[(path, content.to_string().as_bytes())]).unwrap();
        let screen = model.view(0);
        assert_eq!((model.observations.len(), screen.elements().len()), (1, 2));
        assert_eq!((screen.package.as_str(), screen[1].caption()), ("com.example", "<Add> & \"more\""));
    }
}
