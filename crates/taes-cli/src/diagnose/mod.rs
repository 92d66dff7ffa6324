pub mod evidence;
pub mod foreign;
pub mod header;
