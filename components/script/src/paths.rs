//! Parts of paths, which have `/` separators.

/// With its last `/`.
pub(crate) fn folder(path: &str) -> &str {
    &path[..path.rfind('/').map_or(0, |at| at + 1)]
}

pub(crate) fn stem(path: &str) -> &str {
    let name = &path[folder(path).len()..];
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// In lower case.
pub(crate) fn extension(path: &str) -> String {
    path[folder(path).len()..].rsplit_once('.').map_or(String::new(), |(_, extension)| extension.to_lowercase())
}
