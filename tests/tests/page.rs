//! The repair page and the HTML report, in Chromium. The tests themselves are in `tests/page`.

use std::process::Command;

use tapmend_tests::{repository, tapmend};

#[test]
fn page_works_in_chromium() {
    let mut pytest = Command::new("python3");
    pytest.args(["-m", "pytest", "-q", "-p", "no:cacheprovider", "tests/page"]).current_dir(repository());
    let status = pytest.env("TAPMEND", tapmend().get_program()).status();
    assert!(status.expect("Python is missing: run scripts/test").success());
}
