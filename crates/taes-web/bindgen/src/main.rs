//! The `wasm-bindgen` command without its test runner, which takes minutes to compile.

use std::env;
use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let [module, folder] = &Vec::from_iter(env::args_os().skip(1))[..] else {
        return Err("give the module and the folder to write into".into());
    };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).web(true)?.typescript(true);
    bindgen
        .omit_default_module_path(true)
        .remove_name_section(true);
    Ok(bindgen.generate(folder)?)
}
