//! Prints the public items in rustdoc's JSON files, one to a line.

use public_api::{Builder, PublicItem};

fn main() -> public_api::Result<()> {
    for json in std::env::args_os().skip(1) {
        let builder = Builder::from_rustdoc_json(json).omit_blanket_impls(true);
        let api = builder.build()?;
        let is_trait_impl = |item: &&PublicItem| item.to_string().contains(" for ");
        let trait_impls: Vec<_> = api.items().filter(is_trait_impl).collect();
        for item in api.items() {
            // That a trait is implemented says all about its methods, however they are spelled.
            let inside = |block: &&PublicItem| Some(block.id()) == item.parent_id();
            if !(item.to_string().starts_with("pub fn") && trait_impls.iter().any(inside)) {
                println!("{item}");
            }
        }
    }
    Ok(())
}
