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

use super::{Builder, Context, Error};
use parse::{Asset, File};
use tree::Tree;

pub(super) fn read(bytes: &[u8], context: &Context<'_>) -> Result<Builder, Error> {
    if let Some(declared) = parse::declared_encoding(bytes).filter(|_| context.options.encoding.is_none()) {
        context.code_page.get_or_init(|| declared);
    }
    let text = parse::tidy(context.text(bytes));
    let document = parse::document(&text)?;
    let file = File::new(&document, &context.budget)?;
    let asset = Asset::read(&file)?;
    let mut builder = Builder::default();

    context.progress.report("Reading the scene", 0.3)?;
    let tree = Tree::build(&file, &asset, &mut builder)?;
    let morphs = parts::convert(&file, &asset, &tree, context, &mut builder)?;
    clips::convert(&file, &asset, &tree, &morphs, context.progress, &mut builder)?;
    Ok(builder)
}
