//! Instances of geometries and controllers to parts, sharing a mesh wherever their materials agree.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::materials::{Binding, Materials};
use super::mesh;
use super::parse::controller::{self, Morph, Shape};
use super::parse::geometry::Geometry;
use super::parse::scene::Instance;
use super::parse::{Asset, Element, File, Xml};
use super::tree::{By, Tree, first_in, nearest};
use crate::import::budget::Cost;
use crate::import::{Builder, Context, Error};
use crate::model::{Finding, MeshId, NodeId, Part, PartId, Place, Severity, Skin, SkinId, counted};

/// The parts whose morph weights each `<source>` holds.
pub type Morphed<'a> = HashMap<Element<'a>, Vec<PartId>>;

struct Parsed<'a> {
    geometry: Geometry<'a>,
    skin: Option<controller::Skin<'a>>,
    morph: Option<Morph<'a>>,
}

struct Parts<'f, 'a> {
    file: &'f File<'a>,
    asset: &'f Asset,
    tree: &'f Tree<'a>,
    builder: &'f mut Builder,
    materials: Materials<'f, 'a>,
    /// By geometry.
    loose_morphs: HashMap<Element<'a>, Element<'a>>,
    parsed: HashMap<Shape<'a>, Option<Rc<Parsed<'a>>>>,
    meshes: HashMap<(Shape<'a>, Vec<Binding>), MeshId>,
    /// The helper node that stays where the scene's origin is.
    origin: Option<NodeId>,
    morphed: Morphed<'a>,
}

pub fn convert<'a>(
    file: &File<'a>,
    asset: &Asset,
    tree: &Tree<'a>,
    context: &Context<'_>,
    builder: &mut Builder,
) -> Result<Morphed<'a>, Error> {
    let mut parts = Parts {
        file,
        asset,
        tree,
        builder,
        materials: Materials::new(file, asset, context),
        loose_morphs: loose_morphs(file, tree)?,
        parsed: HashMap::new(),
        meshes: HashMap::new(),
        origin: None,
        morphed: Morphed::new(),
    };
    for (node, placed) in tree.nodes.iter().enumerate() {
        for instance in &placed.node.instances {
            context.progress.report("Reading meshes", 0.3 + 0.3 * node as f32 / tree.nodes.len() as f32)?;
            parts.add(node, instance)?;
        }
    }
    context.progress.report("Reading textures", 0.6)?;
    parts.materials.finish(parts.builder);
    Ok(parts.morphed)
}

/// Blender writes shape keys as a morph controller that nothing instances, and means it to apply to its source.
fn loose_morphs<'a>(file: &File<'a>, tree: &Tree<'a>) -> Result<HashMap<Element<'a>, Element<'a>>, Error> {
    let instances = tree.nodes.iter().flat_map(|placed| &placed.node.instances);
    let used = instances.map(|instance| Ok(Shape::read(file, instance.target)?.and_then(|shape| shape.morph)));
    let used = used.collect::<Result<HashSet<_>, Error>>()?;
    let morphs = file.library("library_controllers", "controller").filter_map(|controller| controller.child("morph"));
    let loose = morphs.filter(|morph| !used.contains(&Some(*morph)));
    Ok(loose.filter_map(|morph| Some((file.find("geometry", morph.attribute("source")?)?, morph))).collect())
}

impl<'a> Parts<'_, 'a> {
    fn add(&mut self, node: usize, instance: &Instance<'a>) -> Result<(), Error> {
        let first_finding = self.builder.findings.len();
        let Some(mut shape) = Shape::read(self.file, instance.target)? else {
            let (holder, controller) = (self.tree.nodes[node].node.element.label(), instance.target.label());
            let message = format!(
                "\"{holder}\" is not shown: its controller \"{controller}\" deforms a geometry that the file lacks."
            );
            let finding = Finding::new("not-shown", Severity::Warning, message);
            self.builder.findings.push(finding.at(Place::of_node(NodeId(node))));
            return Ok(());
        };
        shape.morph = shape.morph.or_else(|| self.loose_morphs.get(&shape.geometry).copied());
        let Some(parsed) = self.parse(shape)? else { return Ok(()) };
        let Parsed { geometry, skin, morph } = &*parsed;
        let targets = morph.as_ref().map_or(0, |morph| morph.targets.len());
        self.file.spend(geometry.primitives.len() + targets, instance.target)?;

        let bind = |symbol| self.materials.bind(instance, symbol, geometry.double_sided, self.builder);
        let bindings: Vec<Binding> =
            geometry.primitives.iter().map(|it| it.material).map(bind).collect::<Result<_, _>>()?;
        let key = (shape, bindings);
        let mesh = if let Some(&mesh) = self.meshes.get(&key) {
            mesh
        } else {
            let corners: usize = geometry.primitives.iter().map(|it| it.indices.len() / it.stride).sum();
            let weights = skin.as_ref().map_or(0, |skin| skin.weights.len());
            let size = (corners + weights).saturating_add(geometry.points.len().saturating_mul(1 + targets));
            let (name, deformers) = (shape.geometry.label(), (skin.as_ref(), morph.as_ref()));
            let convert = |()| mesh::convert(name, geometry, deformers, &key.1, self.asset.metres);
            let mesh = Cost::CORNER
                .of(self.file.budget)
                .spend(size)
                .and_then(convert)
                .map_err(|error| shape.geometry.locate(error))?;
            self.builder.meshes.push(mesh);
            *self.meshes.entry(key).or_insert(MeshId(self.builder.meshes.len() - 1))
        };

        let labels = [self.tree.nodes[node].node.element.label(), shape.geometry.label()];
        let name = labels.into_iter().find(|label| !label.is_empty()).unwrap_or_default();
        let skin = skin.as_ref().map(|skin| self.add_skin(name, node, instance, skin)).transpose()?;
        let mut part = Part::new(name, NodeId(node), mesh, skin);
        if let Some(morph) = morph {
            part.morph_weights.clone_from(&morph.weights);
            self.morphed.entry(morph.weight_source).or_default().push(PartId(self.builder.parts.len()));
        }
        self.builder.blame_next_part(first_finding);
        self.builder.parts.push(part);
        Ok(())
    }

    /// `None` if the shape has no polygons.
    fn parse(&mut self, shape: Shape<'a>) -> Result<Option<Rc<Parsed<'a>>>, Error> {
        if let Some(known) = self.parsed.get(&shape) {
            return Ok(known.clone());
        }
        // Each combination of controllers reads its elements anew.
        let elements = [Some(shape.geometry), shape.skin, shape.morph].into_iter().flatten();
        self.file.spend(elements.map(|element| element.range().len() / 2).sum(), shape.geometry)?;
        let geometry = Geometry::read(self.file, shape.geometry)?;
        if geometry.as_ref().is_none_or(|geometry| geometry.has_lines) {
            let message = format!("\"{}\" has lines or curves, which are not shown.", shape.geometry.label());
            self.builder.findings.push(Finding::new("not-shown", Severity::Note, message));
        }
        let mut parsed = None;
        if let Some(geometry) = geometry.filter(|geometry| !geometry.primitives.is_empty()) {
            let skin = shape.skin.map(|skin| controller::Skin::read(self.file, skin)).transpose()?;
            let morph = shape.morph.map(|morph| Morph::read(self.file, morph, geometry.points.len())).transpose()?;
            parsed = Some(Rc::new(Parsed { geometry, skin, morph }));
        }
        Ok(self.parsed.entry(shape).or_insert(parsed).clone())
    }

    fn add_skin(
        &mut self,
        name: &str,
        node: usize,
        instance: &Instance<'a>,
        skin: &controller::Skin<'a>,
    ) -> Result<SkinId, Error> {
        let (tree, surroundings) = (self.tree, self.tree.surroundings(node));
        let searches = (skin.joints.len() + 1) * (instance.skeletons.len() / 8 + 1);
        self.file.spend(searches + surroundings.len() + skin.weights.len() / 16, instance.target)?;
        let roots = instance.skeletons.iter().filter_map(|root| root.attribute("id"));
        let roots = roots.filter_map(|id| nearest(tree.named(By::Id, id), &surroundings));
        let roots: Vec<_> = roots.map(|root| tree.branch(root)).collect();
        let ways = if skin.by_id { [By::Id, By::Sid, By::Name] } else { [By::Sid, By::Id, By::Name] };

        let (mut joints, mut missing) = (Vec::new(), Vec::new());
        for &(word, joint_from_bind) in &skin.joints {
            let namesakes = ways.map(|by| tree.named(by, word));
            let rooted = namesakes.iter().find_map(|nodes| roots.iter().find_map(|root| first_in(nodes, root)));
            joints.push(match rooted.or_else(|| namesakes.iter().find_map(|nodes| nearest(nodes, &surroundings))) {
                Some(joint) => (NodeId(joint), joint_from_bind * skin.bind_from_mesh),
                None => {
                    missing.push(word);
                    (self.origin(), skin.bind_from_mesh)
                }
            });
        }
        if skin.weights.iter().any(|(joint, _)| joint.is_none()) {
            joints.push((self.origin(), skin.bind_from_mesh));
        }
        if let Some(first) = missing.first() {
            let count = counted(missing.len(), "joint");
            let message = format!(
                "\"{name}\" is bound to {count} that the scene lacks, such as \"{first}\". What they would move stays still."
            );
            self.builder.findings.push(Finding::new("missing-joint", Severity::Warning, message));
        }
        self.builder
            .skins
            .push(Skin::new(joints.into_iter().map(|(joint, matrix)| (joint, self.asset.in_metres(matrix)))));
        Ok(SkinId(self.builder.skins.len() - 1))
    }

    fn origin(&mut self) -> NodeId {
        *self.origin.get_or_insert_with(|| {
            let node = self.builder.add_matrix_node("Bind shape", None, self.asset.model_from_scene);
            self.builder.nodes[node.0].helper = true;
            node
        })
    }
}
