//! A self-contained program is a copy of this command, followed by a compiled file, that file's length and a marker.
//! Systems load a program by its headers, and ignore what comes after the parts that those describe.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

const MARKER: [u8; 8] = *b"\x89WLX\r\n\x1a\n";
const TRAILER_BYTES: u64 = 16;

pub fn write(output: &mut File, compiled: &[u8]) -> io::Result<()> {
    let mut command = File::open(std::env::current_exe()?)?;
    io::copy(&mut command, output)?;
    output.write_all(&[compiled, &(compiled.len() as u64).to_le_bytes(), &MARKER].concat())?;
    // Whoever may read a new file may run this one.
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let mode = output.metadata()?.permissions().mode();
        output.set_permissions(PermissionsExt::from_mode(mode | (mode & 0o444) >> 2))?;
    }
    Ok(())
}

/// The compiled file at the end of the running program, if it has one.
pub fn embedded() -> Option<io::Result<Vec<u8>>> {
    let mut file = File::open(std::env::current_exe().ok()?).ok()?;
    let end = file.seek(SeekFrom::End(-(TRAILER_BYTES as i64))).ok()?;
    let mut trailer = [[0; 8]; 2];
    file.read_exact(trailer.as_flattened_mut()).ok()?;
    let [length, MARKER] = trailer else { return None };
    let length = u64::from_le_bytes(length).min(end);
    let mut bytes = vec![0; length as usize];
    Some(file.seek(SeekFrom::Start(end - length)).and_then(|_| file.read_exact(&mut bytes)).map(|()| bytes))
}
