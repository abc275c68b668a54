//! COLLADA 1.4 and 1.5. `parse` reads elements into plain data; the other modules turn that into a model.

mod bake;
mod clips;
mod curve;
mod materials;
mod mesh;
mod parse;
mod parts;
mod stack;
#[cfg(test)]
mod tests;
mod tree;

use super::{Builder, Context, Error, text};
use parse::{Asset, File};
use tree::Tree;

pub(super) fn read(bytes: &[u8], context: &Context<'_>) -> Result<Builder, Error> {
    let text = parse::tidy(text::decode(bytes));
    let document = parse::document(&text)?;
    let file = File::new(&document)?;
    let asset = Asset::read(&file)?;
    let mut builder = Builder::default();

    context.progress.report("Reading the scene", 0.3)?;
    let tree = Tree::build(&file, &asset, &mut builder)?;
    let morphs = parts::convert(&file, &asset, &tree, context, &mut builder)?;
    clips::convert(&file, &asset, &tree, &morphs, context.progress, &mut builder)?;
    Ok(builder)
}
