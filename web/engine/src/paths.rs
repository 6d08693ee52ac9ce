//! Paths of the files that the user handed in: relative, with `/` separators. The empty path holds all others.

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub fn top(path: &str) -> &str {
    path.split_once('/').map_or(path, |(top, _)| top)
}

pub fn join(folder: &str, path: &str) -> String {
    if folder.is_empty() { path.to_owned() } else { format!("{folder}/{path}") }
}

pub fn has_extension(path: &str, extensions: &[&str]) -> bool {
    let extension = name(path).rsplit_once('.').map_or("", |(_, extension)| extension);
    extensions.iter().any(|known| known.eq_ignore_ascii_case(extension))
}

/// Maestro's usual folder does not count, as on the command line.
pub fn is_hidden(path: &str) -> bool {
    path.split('/').any(|part| part.starts_with('.') && part != ".maestro")
}

/// Whether `path` is `folder` or lies below it.
pub fn is_within(path: &str, folder: &str) -> bool {
    folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Each folder that leads to `path`, from the top, and then `path` itself.
pub fn lineage(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end]).chain([path])
}

/// The deepest folder or file that holds all of `paths`.
pub fn common<'a>(paths: &[&'a str]) -> Option<&'a str> {
    lineage(paths.first()?).take_while(|folder| paths.iter().all(|path| is_within(path, folder))).last()
}
