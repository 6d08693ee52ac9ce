//! Zip files, in and out.

use std::io::{self, Cursor, Read, Write};
use std::path::Component;
use std::rc::Rc;

use tapmend_types::findings::ChangedFile;
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

/// Far above any script, dump or screenshot.
const MAX_FILE_BYTES: u64 = 256 << 20;

/// A file in a zip, which is unpacked only when it is wanted.
pub struct Member {
    archive: ZipArchive<Cursor<Rc<[u8]>>>,
    index: usize,
}

/// The files of a zip, by their paths in it.
pub fn members(zip: Vec<u8>) -> ZipResult<Vec<(String, Member)>> {
    let mut archive = ZipArchive::new(Cursor::new(Rc::from(zip)))?;
    let mut members = Vec::new();
    for index in 0..archive.len() {
        let (name, is_file) = archive.by_index_raw(index).map(|entry| (entry.mangled_name(), entry.is_file()))?;
        if is_file {
            let parts = name.components().map(Component::as_os_str).map(|part| part.to_string_lossy());
            members.push((parts.collect::<Vec<_>>().join("/"), Member { archive: archive.clone(), index }));
        }
    }
    Ok(members)
}

impl Member {
    pub fn read(&self) -> io::Result<Vec<u8>> {
        let mut archive = self.archive.clone();
        let entry = archive.by_index(self.index)?;
        let size = entry.size();
        if size > MAX_FILE_BYTES {
            return Err(io::Error::other(format!("it unpacks to more than {} MB", MAX_FILE_BYTES >> 20)));
        }
        let mut content = Vec::with_capacity(size as usize);
        // One byte more lets the reader reach the end, where it checks the checksum.
        if entry.take(size + 1).read_to_end(&mut content)? as u64 != size {
            return Err(io::Error::other("the zip is damaged"));
        }
        Ok(content)
    }
}

pub fn pack(files: &[ChangedFile]) -> ZipResult<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for file in files {
        zip.start_file(&file.path, SimpleFileOptions::default())?;
        zip.write_all(&file.content)?;
    }
    Ok(zip.finish()?.into_inner())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn packed(path: &str) -> Vec<u8> {
        pack(&[ChangedFile { path: path.into(), content: b"Click Element    id=add\r\n".repeat(9) }]).unwrap()
    }

    #[test]
    fn paths_are_made_relative_with_forward_slashes() {
        for path in ["suite/a.robot", "suite\\a.robot", "/suite/a.robot", "../suite/./a.robot"] {
            let members = members(packed(path)).unwrap();
            assert_eq!(members[0].0, "suite/a.robot");
            assert_eq!(members[0].1.read().unwrap(), b"Click Element    id=add\r\n".repeat(9));
        }
    }

    #[test]
    fn a_file_of_another_size_than_stated_is_refused() {
        for (stated, message) in [(5, "the zip is damaged"), (1_u32 << 30, "it unpacks to more than 256 MB")] {
            let mut zip = packed("a.robot");
            let directory = zip.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
            zip[directory + 24..][..4].copy_from_slice(&stated.to_le_bytes());
            assert_eq!(members(zip).unwrap()[0].1.read().unwrap_err().to_string(), message);
        }
    }
}
