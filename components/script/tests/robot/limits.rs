//! Input that would never end, or would not fit in memory or on the stack.

use crate::harness::{Files, files, test};

fn repeated(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

fn chain(length: usize, calls: usize) -> Files {
    let keywords = repeated(length, |n| format!("K{n}\n{}", format!("    K{}\n", n + 1).repeat(calls)));
    test(&format!("\n    K0\n*** Keywords ***\n{keywords}K{length}\n    Go Back"))
}

/// WebAssembly has 1 MiB of stack; unoptimised frames are several times larger than those it runs.
fn on_a_small_stack<T: Send + 'static>(run: impl FnOnce() -> T + Send + 'static) -> T {
    std::thread::Builder::new().stack_size(1 << 20).spawn(run).unwrap().join().unwrap()
}

#[test]
fn keywords_nest_deeply_but_not_without_end() {
    assert_eq!(chain(40, 1).steps(), ["Key(\"back\")"]);
    for suite in [chain(500, 1), test("\n    Again\n*** Keywords ***\nAgain\n    Run Keyword    Again")] {
        let (steps, notices) = on_a_small_stack(move || (suite.steps(), suite.notices()));
        assert_eq!(steps, ["Opaque"]);
        assert!(notices[0].contains("deep"));
    }
}

#[test]
fn keywords_that_double_their_calls_are_cut_short() {
    assert_eq!(chain(10, 2).steps().len(), 1024);
    let suite = chain(40, 2).read();
    assert_eq!(suite.tests[0].steps.last().unwrap().kind, tapmend_script::Kind::Opaque);
    assert!(suite.notices[0].message.contains("not followed"));
}

#[test]
fn a_retry_by_recursion_ends_as_opaque() {
    let suite = test("\n    Retry\n*** Keywords ***\nRetry\n    Go Back\n    Run Keyword If    ${BUSY}    Retry");
    assert_eq!(suite.steps(), ["Key(\"back\")", "?Key(\"back\")", "?Opaque"]);
}

#[test]
fn variables_that_loop_or_double_are_unknown() {
    let definitions = [
        "${V0}    a${V0}${V0}".to_owned(),
        repeated(5_000, |n| format!("${{V{n}}}    ${{V{}}}\n", n + 1)) + "${V5000}    a",
        repeated(40, |n| format!("${{V{n}}}    ${{V{0}}}${{V{0}}}\n", n + 1)) + "${V40}    a",
        repeated(40, |n| format!("@{{V{n}}}    ${{V{0}}}    ${{V{0}}}\n", n + 1)) + "${V40}    a",
        repeated(60, |n| format!("${{V{n}}}    ${{{{{}$V{}{}}}}}\n", "(".repeat(40), n + 1, ")".repeat(40))),
        format!("${{V0}}    {}a{}", "${".repeat(5_000), "}".repeat(5_000)),
    ];
    for definition in definitions {
        let suite = test(&format!("\n    Click Element    ${{V0}}\n*** Variables ***\n{definition}"));
        assert!(on_a_small_stack(move || suite.read().targets[0].locator.is_err()));
    }
}

#[test]
fn blocks_nest_32_deep() {
    let nested =
        |depth| test(&format!("\n{}    Go Back\n{}", "    IF    True\n".repeat(depth), "    END\n".repeat(depth)));
    assert_eq!(nested(32).steps().len(), 1);
    assert_eq!(nested(33).try_read().err().unwrap().line, Some(35));
}

#[test]
fn variable_files_that_explode_or_nest_are_refused() {
    let aliases =
        |levels| "a0: &a0 [x, x]\n".to_owned() + &repeated(levels, |n| format!("a{0}: &a{0} [*a{n}, *a{n}]\n", n + 1));
    let brackets = |depth| format!("{{\"a\": {}{}}}", "[".repeat(depth), "]".repeat(depth));
    let is_read = |path: &'static str, text: String| {
        let suite = files(&[("suite.robot", &format!("*** Settings ***\nVariables    {path}")), (path, &text)]);
        on_a_small_stack(move || suite.try_read().is_ok())
    };
    assert!(is_read("v.yaml", aliases(10)) && !is_read("v.yaml", aliases(40)));
    for path in ["v.yaml", "v.json"] {
        assert!(is_read(path, brackets(40)) && !is_read(path, brackets(100_000)));
    }
}

#[test]
fn a_name_that_could_match_in_many_ways_is_settled_quickly() {
    let pattern = repeated(30, |n| format!("${{a{n}}} "));
    assert_eq!(
        test(&format!("\n    {}\n*** Keywords ***\n{pattern}end\n    Go Back", "a ".repeat(200))).steps(),
        ["Opaque"]
    );
}
