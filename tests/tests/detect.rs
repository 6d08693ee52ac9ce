//! `tapmend detect`, on screens that Chromium draws and files that Pillow saves.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::{Value, json};
use tapmend_tests::{repository, tapmend};
use tempfile::TempDir;

/// Device pixels to each of the page's.
const SCALE: f64 = 3.0;
const NEXT_BUTTON: [f64; 4] = [16.0, 570.0, 150.0, 44.0];

#[test]
fn controls_are_found_named_and_read_in_light_and_dark() {
    let folder = Folder::with_screens(&["light", "dark"]);
    let paragraph = "Orders placed before noon leave the same day,\nand usually arrive within 48 hours.";
    for screen in folder.screens(&["light.png", "dark.png", "--text"]) {
        let expected = [
            ((28, 52), "icon", Value::Null),
            ((120, 52), "text", json!("Your basket")),
            ((332, 52), "icon", Value::Null),
            ((60, 121), "text", json!("Gift wrapping")),
            ((320, 121), "switch", Value::Null),
            ((60, 181), "text", json!("Leave at the door")),
            ((331, 181), "checkbox", json!("")),
            ((250, 253), "input", json!("Email address")),
            ((60, 328), "text", json!(paragraph)),
            ((30, 592), "button", json!("Next")),
            ((205, 592), "button", json!("Pay $12.50")),
        ];
        assert_eq!(elements(&screen).len(), expected.len(), "{screen}");
        for (point, kind, text) in expected {
            let element = element_at(&screen, point);
            assert_eq!((&element["kind"], &element["text"]), (&json!(kind), &text), "at {point:?}");
            assert!(kind == "text" || element["tappable"] == true, "{element}");
        }
        assert_eq!(element_at(&screen, (120, 52))["tappable"], false);
        assert_near(element_at(&screen, (30, 592)), NEXT_BUTTON, 0.0);
        let risks: Vec<_> = elements(&screen).iter().filter(|element| !element["risk"].is_null()).collect();
        assert_eq!(risks, [element_at(&screen, (332, 52))]);
        assert_eq!(risks[0]["risk"], "delete");
    }
}

#[test]
fn chosen_boxes_are_read_whatever_is_detected() {
    let folder = Folder::with_screens(&["light"]);
    let boxes = ["--read=0,300,800,130", "--read=0,1300,500,100", "--read=5000,0,2147483647,9"];
    let screen = &folder.screens(&[&["light.png"], &boxes[..]].concat())[0];
    let texts: Vec<_> = screen["read"].as_array().unwrap().iter().map(|read| &read["text"]).collect();
    assert_eq!(texts, ["Gift wrapping", "", ""]);
    assert!(folder.error(&["light.png", "--read=1,2,3"]).contains("left, top, width and height"));
}

#[test]
fn every_method_finds_a_plain_button() {
    let folder = Folder::with_screens(&["light"]);
    for method in ["classical", "learned", "vtest"] {
        let screen = &folder.screens(&["light.png", "--method", method])[0];
        assert_near(element_at(screen, (30, 592)), NEXT_BUTTON, 6.0);
    }
}

#[test]
fn other_scripts_are_unread_until_a_model_for_them_is_named() {
    let folder = Folder::with_screens(&["foreign"]);
    let screen = &folder.screens(&["foreign.png", "--text"])[0];
    for point in [(40, 405), (40, 455)] {
        assert_eq!(element_at(screen, point).get("text"), Some(&Value::Null), "at {point:?}");
    }
    let printed = String::from_utf8(folder.detect(&["foreign.png", "--text"]).stdout).unwrap();
    assert!(printed.contains("2 elements could not be read") && printed.contains("--text-model"), "{printed}");

    // Some exports keep the characters in a file beside the model. This one was saved on Windows.
    folder.python(
        "import onnx, os, rapidocr, shutil, yaml
shutil.copy(os.path.dirname(rapidocr.__file__) + '/models/PP-OCRv6_rec_small.onnx', 'whole.onnx')
model = onnx.load('whole.onnx')
os.mkdir('split')
characters = next(entry.value for entry in model.metadata_props if entry.key == 'character')
open('split/dict.txt', 'w', encoding='utf-8-sig', newline='\\r\\n').write(characters)
del model.metadata_props[:]
onnx.save(model, 'split/rec.onnx')
os.mkdir('paddle')
onnx.save(model, 'paddle/inference.onnx')
settings = {'PostProcess': {'character_dict': characters.splitlines(), 'name': 'CTCLabelDecode'}}
yaml.dump(settings, open('paddle/inference.yml', 'w', encoding='utf-8'), allow_unicode=True)",
    );
    for model in ["whole.onnx", "split", "paddle"] {
        let screen = &folder.screens(&["foreign.png", "--text-model", model])[0];
        assert_eq!(element_at(screen, (40, 405))["text"], "立即支付");
        assert_eq!(element_at(screen, (30, 592))["text"], "Next");
    }
    assert!(folder.error(&["foreign.png", "--text-model", "split/rec.onnx"]).contains("does not list its characters"));
}

#[test]
fn an_image_gives_the_same_elements_however_it_was_saved() {
    let folder = Folder::with_screens(&["light"]);
    folder.python(
        "import cv2, numpy
from PIL import Image
image = Image.open('light.png').convert('RGB')
image.save('lossless.webp', lossless=True)
image.save('misnamed.jpg', 'PNG')
cv2.imwrite('deep.png', cv2.imread('light.png').astype(numpy.uint16) * 257)
clear = numpy.array(image.convert('RGBA'))
clear[(clear == 255).all(2)] = 0
Image.fromarray(clear).save('clear.png')
exif = Image.Exif()
exif[0x0112] = 6
image.rotate(90, expand=True).save('turned.jpg', exif=exif, quality=90)
image.convert('L').save('grey.jpg', progressive=True)
image.quantize().save('palette.png')",
    );
    let exact = folder.screens(&["light.png", "lossless.webp", "misnamed.jpg", "deep.png", "clear.png"]);
    for screen in &exact {
        assert_eq!(screen["elements"], exact[0]["elements"], "{}", screen["file"]);
    }
    for screen in folder.screens(&["turned.jpg", "grey.jpg", "palette.png"]) {
        assert_near(element_at(&screen, (30, 592)), NEXT_BUTTON, 1.0);
    }
}

#[test]
fn bad_images_are_named_and_the_rest_of_the_batch_runs() {
    let folder = Folder::with_screens(&["light"]);
    folder.python(
        "from PIL import Image
Image.new('1', (5000, 4001)).save('huge.png')
Image.open('light.png').convert('RGB').save('light.jpg')",
    );
    for extension in ["png", "jpg"] {
        let whole = fs::read(folder.path(&format!("light.{extension}"))).unwrap();
        fs::write(folder.path(&format!("cut.{extension}")), &whole[..whole.len() / 2]).unwrap();
    }
    fs::write(folder.path("notes.txt"), "not an image").unwrap();
    let output =
        folder.detect(&["cut.png", "cut.jpg", "huge.png", "notes.txt", "gone.png", "light.png", "--format", "json"]);
    assert_eq!(output.status.code(), Some(2));
    let errors = String::from_utf8(output.stderr).unwrap();
    let messages = [
        "cut.png: the image is damaged",
        "cut.jpg: the image is damaged",
        "huge.png: 5000×4001 is over the limit of 20 megapixels",
        "notes.txt: it is not a PNG, JPEG or WebP image",
        "gone.png: ",
        "5 of 6 images could not be examined",
    ];
    assert!(messages.iter().all(|message| errors.contains(message)), "{errors}");
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report["failures"].as_array().unwrap().len(), 5);
    assert_near(element_at(&report["screens"][0], (30, 592)), NEXT_BUTTON, 0.0);
}

#[test]
fn extreme_images_fit_the_sandbox() {
    let folder = Folder::with_screens(&[]);
    folder.python(
        "import cv2, numpy
draw = numpy.random.default_rng(1)
for height, width in [(1, 1), (1, 9000), (9000, 2), (700, 700), (4000, 4900), (5000, 4000), (19000, 1050)]:
    cv2.imwrite(f'{width}x{height}.png', draw.integers(0, 2, (height, width), numpy.uint8) * 255)",
    );
    for method in ["fused", "vtest"] {
        let screens = folder.screens(&[".", "--text", "--jobs", "1", "--cache", "512", "--method", method]);
        assert_eq!(screens.len(), 7);
        for screen in screens {
            for element in elements(&screen) {
                let [x, y, width, height] = bounds(element);
                let [right, bottom] = [0, 1].map(|axis| screen["size"][axis].as_f64().unwrap());
                assert!(x >= 0.0 && y >= 0.0 && x + width <= right && y + height <= bottom, "{element}");
            }
        }
    }
}

#[test]
fn long_and_landscape_captures_keep_their_scale() {
    let folder = Folder::with_screens(&["light"]);
    folder.python(
        "import cv2, numpy
image = cv2.imread('light.png')
cv2.imwrite('long.png', numpy.vstack([image] + [image[72:]] * 3))
cv2.imwrite('wide.png', numpy.hstack([image[-1080:], image[-1080:]]))",
    );
    let screens = folder.screens(&["long.png", "wide.png", "--text"]);
    let buttons = |screen| elements(screen).iter().filter(|element| element["text"] == "Pay $12.50").count();
    assert_eq!(screens.iter().map(buttons).collect::<Vec<_>>(), [4, 2]);
}

#[test]
fn the_cache_serves_a_recompressed_frame_and_not_one_with_a_small_change() {
    let folder = Folder::with_screens(&["light", "toast"]);
    folder.python("from PIL import Image; Image.open('light.png').convert('RGB').save('again.jpg', quality=92)");
    let screens = folder.screens(&["light.png", "toast.png", "again.jpg", "--cache", "8", "--jobs", "1", "--text"]);
    assert_eq!(screens.iter().map(|screen| screen["cached"] == true).collect::<Vec<_>>(), [false, false, true]);
    assert_near(element_at(&screens[1], (168, 509)), [150.0, 504.0, 35.0, 10.0], 2.0);
    assert_eq!(element_at(&screens[2], (30, 592))["text"], "Next");
}

#[test]
fn a_folder_keeps_its_order_and_each_image_gets_its_own_overlay() {
    let folder = Folder::with_screens(&["light", "dark"]);
    fs::create_dir(folder.path("more")).unwrap();
    fs::copy(folder.path("dark.png"), folder.path("more/Light.PNG")).unwrap();
    fs::write(folder.path("._light.png"), "a resource fork").unwrap();
    // The second run must not take the first one's overlays for screenshots.
    for _ in 0..2 {
        let screens = folder.screens(&[".", "--overlay", "drawn", "--jobs", "3"]);
        let files: Vec<_> = screens.iter().map(|screen| Path::new(screen["file"].as_str().unwrap())).collect();
        assert_eq!(files, ["./dark.png", "./light.png", "./more/Light.PNG"].map(Path::new));
        assert_eq!(screens[0]["elements"], screens[2]["elements"]);
    }
    folder.python(
        "import os
from PIL import Image
assert sorted(os.listdir('drawn')) == ['Light-2.overlay.png', 'dark.overlay.png', 'light.overlay.png']
assert Image.open('drawn/light.overlay.png').getpixel((47, 1770)) == (255, 120, 0)",
    );
    fs::create_dir(folder.path("empty")).unwrap();
    assert!(folder.error(&["empty"]).contains("holds no PNG, JPEG or WebP images"));
}

#[test]
fn a_yolo_model_of_each_layout_replaces_the_embedded_one() {
    let folder = Folder::with_screens(&["light"]);
    for layout in ["v5", "v8", "v10"] {
        succeed(Command::new("python3").arg(fixture("yolo.py")).arg(layout).arg(folder.path("yolo.onnx")));
        let screen = &folder.screens(&["light.png", "--model", "yolo.onnx", "--method", "learned"])[0];
        let [only] = elements(screen) else { panic!("{layout}: {screen}") };
        // The 64-pixel input holds the screen at a thirtieth of its size, with 14 pixels of padding on the left.
        assert_eq!((&only["kind"], &only["box"]), (&json!("button"), &json!([45, 1710, 450, 120])), "{layout}");
    }
    assert!(folder.error(&["light.png", "--model", "light.png"]).contains("it is not an ONNX model"));
    assert!(folder.error(&["light.png", "--text-model", "yolo.onnx"]).contains("cannot use the text model"));
}

struct Folder(TempDir);

impl Folder {
    /// Holds `VARIANT.png` for each variant of the shop's screen.
    fn with_screens(variants: &[&str]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        for variant in variants {
            let profile = TempDir::new().unwrap();
            let mut chromium = Command::new("chromium");
            // Chromium's sandbox refuses to start as root.
            #[cfg(unix)]
            if std::os::unix::fs::MetadataExt::uid(&profile.path().metadata().unwrap()) == 0 {
                chromium.arg("--no-sandbox");
            }
            chromium.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]);
            chromium.args(["--disable-background-networking", "--disable-component-update"]);
            chromium.args(["--hide-scrollbars", "--disable-lcd-text", "--window-size=600,900"]);
            chromium.arg(format!("--force-device-scale-factor={SCALE}"));
            chromium.arg(format!("--user-data-dir={}", profile.path().display()));
            chromium.arg(format!("--screenshot={}", folder.path(&format!("{variant}.png")).display()));
            succeed(chromium.arg(format!("file://{}#{variant}", fixture("shop.html").display())));
            // Chromium has a minimum window size.
            folder.python(&format!(
                "from PIL import Image; Image.open('{variant}.png').crop((0, 0, 1080, 1920)).save('{variant}.png')"
            ));
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn python(&self, program: &str) {
        succeed(Command::new("python3").args(["-c", program]).current_dir(&self.0));
    }

    fn detect(&self, arguments: &[&str]) -> Output {
        tapmend().arg("detect").args(arguments).current_dir(&self.0).output().unwrap()
    }

    fn screens(&self, arguments: &[&str]) -> Vec<Value> {
        let output = self.detect(&[arguments, &["--format", "json"]].concat());
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice::<Value>(&output.stdout).unwrap()["screens"].as_array().unwrap().clone()
    }

    fn error(&self, arguments: &[&str]) -> String {
        let output = self.detect(arguments);
        assert_eq!(output.status.code(), Some(2));
        String::from_utf8(output.stderr).unwrap()
    }
}

fn fixture(name: &str) -> PathBuf {
    repository().join("tests/fixtures/detect").join(name)
}

fn succeed(command: &mut Command) {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
}

fn elements(screen: &Value) -> &[Value] {
    screen["elements"].as_array().unwrap()
}

fn bounds(element: &Value) -> [f64; 4] {
    serde_json::from_value(element["box"].clone()).unwrap()
}

/// `point` is in the page's pixels.
fn element_at(screen: &Value, point: (u32, u32)) -> &Value {
    let holds = |element: &&Value| {
        let [x, y, width, height] = bounds(element).map(|length| length / SCALE);
        (x..x + width).contains(&point.0.into()) && (y..y + height).contains(&point.1.into())
    };
    elements(screen).iter().find(holds).unwrap_or_else(|| panic!("nothing at {point:?} in {screen}"))
}

fn assert_near(element: &Value, expected: [f64; 4], tolerance: f64) {
    let near = bounds(element).iter().zip(expected).all(|(found, wanted)| (found / SCALE - wanted).abs() <= tolerance);
    assert!(near, "{element} is not at {expected:?} × {SCALE}");
}
