//! Secrets, messages and whole files in memory.

use std::io::{self, Read, Write};

use taes_file::sealed::{Cost, Error, Reader, Secret, Writer};

pub fn key() -> Secret {
    Secret::key(&std::array::from_fn::<u8, 32, _>(|i| i as u8)).unwrap()
}

pub fn password(text: &str) -> Secret {
    Secret::password(text).with_cost(Cost::new(8, 1, 1).unwrap())
}

pub fn message(length: usize) -> Vec<u8> {
    (0..length).map(|i| (i % 251) as u8).collect()
}

pub fn seal(secret: &Secret, plain: &[u8]) -> Vec<u8> {
    let mut writer = Writer::new(Vec::new(), secret).unwrap();
    writer.write_all(plain).unwrap();
    writer.finish().unwrap()
}

pub fn cause<T>(result: io::Result<T>) -> Result<T, Error> {
    result.map_err(|error| Error::find(&error).unwrap())
}

pub fn open(secret: &Secret, file: &[u8]) -> Result<Vec<u8>, Error> {
    let mut plain = Vec::new();
    cause(Reader::new(file, secret).and_then(|mut reader| reader.read_to_end(&mut plain)))?;
    Ok(plain)
}
