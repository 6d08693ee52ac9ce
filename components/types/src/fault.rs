use crate::files::{Area, Fault, FileName};

impl FileName {
    pub fn new(area: Area, path: impl Into<String>) -> Self {
        Self { area, path: path.into() }
    }

    /// The file that `relative` names when written in this one, or none if that lies outside the area.
    pub fn sibling(&self, relative: &str) -> Option<Self> {
        if relative.starts_with(['/', '\\']) || relative.get(1..2) == Some(":") {
            return None;
        }
        let mut parts: Vec<&str> = self.path.split('/').collect();
        parts.pop();
        for part in relative.split(['/', '\\']) {
            match part {
                "" | "." => {}
                ".." => _ = parts.pop()?,
                name => parts.push(name),
            }
        }
        Some(Self::new(self.area, parts.join("/")))
    }
}

impl Fault {
    pub fn new(message: impl ToString) -> Self {
        Self { file: None, line: None, message: message.to_string() }
    }

    /// Names the file, unless the fault already has one.
    pub fn in_file(mut self, file: &FileName) -> Self {
        self.file.get_or_insert_with(|| file.clone());
        self
    }

    pub fn at_line(mut self, line: usize) -> Self {
        self.line = u32::try_from(line).ok();
        self
    }
}
