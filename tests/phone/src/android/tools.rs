//! Android's command-line tools, with the wording and the bad habits of the real ones.

use std::io::Read;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::shell::Output;
use crate::dumps;
use crate::phone::{LAUNCHER, PACKAGE, Phone, State, Touch, spend};

/// The display that takes touches comes second, as on a folded phone.
const DISPLAYS: [&str; 2] = ["4619827259835644672", "4619827551948147201"];
const SERVER_PACKAGES: [&str; 2] = ["io.appium.uiautomator2.server", "io.appium.uiautomator2.server.test"];

pub fn run(phone: &Phone, words: &[&str], input: &mut dyn Read) -> Output {
    match words {
        ["cmd", "package", "install", options @ ..] => {
            let mut package = Vec::new();
            let size = value_of("-S", options).and_then(|size| size.parse().ok()).unwrap_or(0);
            if input.take(size).read_to_end(&mut package).is_err() || !package.starts_with(b"PK") {
                return Output::of("Failure [INSTALL_PARSE_FAILED_NOT_APK: Failed to parse base.apk]\n");
            }
            phone.state().installed.push(package);
            Output::of("Success\n")
        }
        ["grep", .., wanted] => {
            let text = std::io::read_to_string(input).unwrap_or_default();
            Output::of(text.split_inclusive('\n').filter(|line| line.contains(wanted)).collect::<String>())
        }
        ["exec", program @ ..] if !program.is_empty() => run(phone, program, input),
        ["screencap", options @ ..] => screencap(phone, options),
        _ => run_on(&mut phone.state(), words),
    }
}

fn run_on(state: &mut State, words: &[&str]) -> Output {
    let quietly = |()| Output::default();
    match words {
        ["echo", rest @ ..] => Output::of(rest.join(" ") + "\n"),
        ["getprop", name] => Output::of(format!("{}\n", property(name))),
        ["input", rest @ ..] => input(state, rest),
        ["dumpsys", rest @ ..] => Output::of(dumpsys(state, rest)),
        ["wm", "size"] => {
            let [across, down] = state.size();
            Output::of(format!("Physical size: {}x{}\n", across.min(down), across.max(down)))
        }
        ["wm", "density"] => Output::of("Physical density: 320\n"),
        ["settings", "get", "secure", "default_input_method"] => Output::of(match state.faults.has_adb_keyboard {
            true => "com.android.adbkeyboard/.AdbIME\n",
            false => "com.android.inputmethod.latin/.LatinIME\n",
        }),
        ["settings", "get", ..] => Output::of("null\n"),
        ["settings" | "appops" | "export", ..] => Output::default(),
        ["ps", ..] => {
            let app = if state.is_running { format!("u0_a100 4100 1 0 0 0 0 S {PACKAGE}\n") } else { String::new() };
            Output::of(format!("USER PID PPID VSZ RSS WCHAN ADDR S NAME\nroot 1 0 0 0 0 0 S init\n{app}"))
        }
        ["uiautomator", "dump", file @ ..] => {
            let file = file.last().unwrap_or(&"/sdcard/window_dump.xml");
            if spend(&mut state.faults.failed_dumps) {
                return Output::complaint(0, "ERROR: could not get idle state.");
            }
            let dump = dumps::uiautomator(state);
            state.files.insert((*file).to_owned(), dump.into_bytes());
            Output::of(format!("UI hierchary dumped to: {file}\n"))
        }
        ["cat", file] => match state.files.get(*file) {
            Some(content) => Output::of(content.clone()),
            None => Output::complaint(1, &format!("cat: {file}: No such file or directory")),
        },
        ["rm", .., file] => quietly(_ = state.files.remove(*file)),
        ["logcat", options @ ..] if options.contains(&"-d") => Output::of(state.log.concat()),
        ["logcat", ..] => {
            let mut sent = 0;
            let news = move |phone: &Phone| {
                let log = &phone.state().log;
                log[std::mem::replace(&mut sent, log.len())..].concat()
            };
            Output { keeps_running: Some(Box::new(news)), ..Output::of("--------- beginning of main\n") }
        }
        ["pidof" | "pgrep", .., name] if name.replace('\\', "").contains(PACKAGE) && state.is_running => {
            Output::of("4100\n")
        }
        ["pidof" | "pgrep", ..] => Output { status: 1, ..Output::default() },
        ["am", rest @ ..] | ["cmd", "activity", rest @ ..] => activity_manager(state, rest),
        ["pm", rest @ ..] | ["cmd", "package", rest @ ..] => package_manager(state, rest),
        _ => Output::complaint(127, &format!("/system/bin/sh: {}: inaccessible or not found", words[0])),
    }
}

fn screencap(phone: &Phone, options: &[&str]) -> Output {
    let mut state = phone.state();
    let (display, is_truncated) = (value_of("-d", options), spend(&mut state.faults.truncated_captures));
    let is_wrong_display = state.faults.has_two_displays && display != Some(DISPLAYS[1]);
    let frame =
        if is_wrong_display { crate::apps::Frame::new(crate::paint::plain([64, 64], 90)) } else { state.capture() };
    let png_time = state.faults.png_time;
    drop(state);
    let mut output = Output::of(if options.contains(&"-p") {
        std::thread::sleep(png_time);
        frame.png().to_vec()
    } else {
        let header = [frame.image().width(), frame.image().height(), 1, 1].map(u32::to_le_bytes).concat();
        [header.as_slice(), frame.image()].concat()
    });
    if is_truncated {
        output.stdout.truncate(output.stdout.len() / 2);
    }
    if is_wrong_display && display.is_none() {
        output.stderr = "[Warning] Multiple displays were found, but no display id was specified!\n".to_owned();
    }
    output
}

fn input(state: &mut State, words: &[&str]) -> Output {
    let numbers: Vec<f64> = words.iter().filter_map(|word| word.parse().ok()).collect();
    match (words, numbers.as_slice()) {
        (["text", text, ..], _) if text.is_ascii() => state.type_text(&text.replace("%s", " ")),
        (["text", ..], _) => {
            return Output::complaint(255, "java.lang.NullPointerException: Attempt to get length of null array");
        }
        (["tap", ..], &[x, y]) => state.touch(Touch::tap([x, y])),
        (["swipe", ..], &[x, y, to_x, to_y, ref time @ ..]) => {
            let duration = Duration::from_secs_f64(time.first().unwrap_or(&300.0) / 1000.0);
            state.touch(Touch { from: [x, y], to: [to_x, to_y], duration });
        }
        (["keyevent", ..], codes) => codes.iter().for_each(|&code| press(state, code as u64)),
        _ => return Output::complaint(255, "Error: Invalid arguments for command"),
    }
    Output::default()
}

pub fn press(state: &mut State, code: u64) {
    match code {
        3 => state.key("Home"),
        4 => state.key("Back"),
        61 => state.key("Tab"),
        66 => state.type_text("\n"),
        67 => state.key("Backspace"),
        82 => state.key("ContextMenu"),
        84 => state.key("BrowserSearch"),
        _ => {}
    }
}

/// `am start` exits with 0 whatever happens.
fn activity_manager(state: &mut State, words: &[&str]) -> Output {
    match (words, value_of("-n", words).and_then(|component| component.split_once('/')), value_of("-d", words)) {
        (["start" | "start-activity", ..], Some((PACKAGE, activity)), _) => {
            if words.contains(&"-S") {
                state.stop();
            }
            activity.clone_into(&mut state.activity);
            state.launch();
        }
        (["start" | "start-activity", ..], _, Some(link)) if state.open_link(link) => {}
        (["start" | "start-activity", ..], ..) => {
            return Output::complaint(0, "Error: Activity not started, unable to resolve Intent");
        }
        (["force-stop", .., PACKAGE], ..) => state.stop(),
        (["instrument", ..], ..) => {
            return Output { keeps_running: Some(Box::new(|_| String::new())), ..Output::default() };
        }
        (["broadcast", .., "ADB_INPUT_B64", "--es", "msg", message], ..) if state.faults.has_adb_keyboard => {
            state.type_text(&String::from_utf8_lossy(&BASE64_STANDARD.decode(message).unwrap_or_default()));
        }
        _ => {}
    }
    Output::of(if words.contains(&"-W") { "Status: ok\nComplete\n" } else { "" })
}

fn package_manager(state: &mut State, words: &[&str]) -> Output {
    let installed = || [PACKAGE].into_iter().chain(SERVER_PACKAGES);
    match words {
        ["clear", .., PACKAGE] => {
            state.clear_data();
            Output::of("Success\n")
        }
        ["clear", ..] => Output::complaint(1, "Failed"),
        ["resolve-activity", .., PACKAGE] => {
            Output::of(format!("priority=0 isDefault=true\n{PACKAGE}/{}\n", state.activity))
        }
        ["resolve-activity", ..] => Output::of("No activity found\n"),
        ["path", name] if installed().any(|package| package == *name) => Output::of("package:/data/app/base.apk\n"),
        ["list", "packages", ..] => Output::of(installed().map(|name| format!("package:{name}\n")).collect::<String>()),
        ["list", "instrumentation", ..] => {
            Output::of(format!("instrumentation:{}/androidx.test.runner.AndroidJUnitRunner\n", SERVER_PACKAGES[1]))
        }
        _ => Output { status: 1, ..Output::default() },
    }
}

fn dumpsys(state: &State, words: &[&str]) -> String {
    let component =
        if state.is_in_front { format!("{PACKAGE}/{}", state.activity) } else { format!("{LAUNCHER}/.Launcher") };
    match words {
        ["window", "windows"] => {
            let secure = if state.faults.has_secure_window { " SECURE" } else { "" };
            format!("  Window #0 Window{{3f u0 {component}}}:\n    fl=LAYOUT_IN_SCREEN{secure}\n    mHasSurface=true\n")
        }
        ["window", ..] => format!("  mCurrentFocus=null\n  mFocusedApp=ActivityRecord{{9c u0 {component} t12}}\n"),
        ["activity", "processes"] if state.is_running => {
            format!("  *APP* UID 10100 ProcessRecord{{5e 4100:{PACKAGE}/u0a100}}\n")
        }
        ["display"] => format!(
            "  mViewports=[DisplayViewport{{type=INTERNAL, valid=true, isActive=true, displayId=0, \
             uniqueId='local:{}', physicalPort=1, orientation={}}}]\n",
            DISPLAYS[1], state.quarter_turns
        ),
        ["SurfaceFlinger", ..] => {
            format!("Display {} (HWC display 0)\nDisplay {} (HWC display 1)\n", DISPLAYS[0], DISPLAYS[1])
        }
        ["power"] => format!("  mWakefulness={}\n", if state.faults.is_asleep { "Asleep" } else { "Awake" }),
        ["package", name] if *name == PACKAGE => {
            format!("  Package [{PACKAGE}] (1a):\n    versionCode=1 targetSdk=34\n")
        }
        _ => String::new(),
    }
}

fn property(name: &str) -> &'static str {
    match name {
        "ro.build.version.sdk" => "34",
        "ro.build.version.release" => "14",
        "ro.product.model" => "Stand_in",
        "sys.boot_completed" => "1",
        _ => "",
    }
}

fn value_of<'a>(option: &str, words: &[&'a str]) -> Option<&'a str> {
    words.windows(2).find(|pair| pair[0] == option).map(|pair| pair[1])
}
