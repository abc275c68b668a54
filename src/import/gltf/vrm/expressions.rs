//! Expressions, and how the eyes follow the gaze.

use std::collections::HashSet;

use glam::{Vec2, Vec4};
use serde_json::Value;

use super::toon::{image_layout, linear_color};
use super::{Vrm, entries, items, number, numbers};
use crate::import::gltf::scene::NodeParts;
use crate::import::{Builder, Error};
use crate::model::{
    Expression, Gaze, GazeRange, Layout, Map, MaterialId, MaterialProperty, MorphId, NodeId, Override, PartId,
};

/// VRM 0's presets, where VRM 1 spells them otherwise.
const RENAMED: [(&str, &str); 14] = [
    ("a", "aa"),
    ("i", "ih"),
    ("u", "ou"),
    ("e", "ee"),
    ("o", "oh"),
    ("joy", "happy"),
    ("sorrow", "sad"),
    ("fun", "relaxed"),
    ("blink_l", "blinkLeft"),
    ("blink_r", "blinkRight"),
    ("lookup", "lookUp"),
    ("lookdown", "lookDown"),
    ("lookleft", "lookLeft"),
    ("lookright", "lookRight"),
];
/// The colours that an expression can change, by their names in VRM 0 and in VRM 1.
const COLORS: [(MaterialProperty, &str, &str); 6] = [
    (MaterialProperty::BaseColor, "_Color", "color"),
    (MaterialProperty::Emissive, "_EmissionColor", "emissionColor"),
    (MaterialProperty::ShadeColor, "_ShadeColor", "shadeColor"),
    (MaterialProperty::MatcapColor, "_MatcapColor", "matcapColor"),
    (MaterialProperty::RimColor, "_RimColor", "rimColor"),
    (MaterialProperty::OutlineColor, "_OutlineColor", "outlineColor"),
];

impl Vrm<'_> {
    pub(super) fn expressions(&self, parts: &NodeParts, builder: &Builder) -> Result<Vec<Expression>, Error> {
        let new = ["preset", "custom"].into_iter().flat_map(|kind| entries(&self.new["expressions"][kind]));
        let new = new.map(|(name, stated)| self.new_expression(name, stated, parts, builder));
        let old = items(&self.old["blendShapeMaster"]["blendShapeGroups"]).map(|it| self.old_expression(it, builder));
        let (mut all, mut names) = (new.chain(old).collect::<Result<Vec<Expression>, Error>>()?, HashSet::new());
        for (index, expression) in all.iter_mut().enumerate() {
            while expression.name.is_empty() || !names.insert(expression.name.clone()) {
                expression.name += &format!(" ({index})");
            }
        }
        Ok(all)
    }

    fn new_expression(
        &self,
        name: &str,
        stated: &Value,
        parts: &NodeParts,
        builder: &Builder,
    ) -> Result<Expression, Error> {
        let overrides = ["overrideMouth", "overrideBlink", "overrideLookAt"].map(|key| match stated[key].as_str() {
            Some("block") => Override::Block,
            Some("blend") => Override::Blend,
            _ => Override::None,
        });
        let is_binary = stated["isBinary"] == true;
        let mut expression = Expression { name: name.to_owned(), is_binary, overrides, ..Expression::default() };
        for bind in items(&stated["morphTargetBinds"]) {
            let owners = self.node(&bind["node"]).map_or(0..0, |node| parts[node.0].clone());
            self.reader.spend(owners.len())?;
            self.bind_morphs(&mut expression, owners, bind, 1.0, builder);
        }
        let material = |bind: &Value| self.index(&bind["material"], builder.materials.len()).map(MaterialId);
        for bind in items(&stated["materialColorBinds"]) {
            let property = self.count_if_broken(COLORS.iter().find(|it| bind["type"] == it.2));
            if let Some((material, &(property, ..))) = material(bind).zip(property) {
                bind_values(
                    &mut expression,
                    material,
                    property,
                    numbers(&bind["targetValue"], [1.0; 4]).into(),
                    builder,
                );
            }
        }
        for bind in items(&stated["textureTransformBinds"]) {
            let [offset, scale] =
                [("offset", 0.0), ("scale", 1.0)].map(|(key, it)| numbers(&bind[key], [it; 2]).into());
            if let Some(material) = material(bind) {
                bind_layout(&mut expression, material, offset, scale, builder);
            }
        }
        Ok(expression)
    }

    fn old_expression(&self, stated: &Value, builder: &Builder) -> Result<Expression, Error> {
        let preset = stated["presetName"].as_str().unwrap_or_default().to_lowercase();
        let name = match RENAMED.iter().find(|(old, _)| *old == preset) {
            Some((_, new)) => new,
            None if ["", "unknown"].contains(&preset.as_str()) => stated["name"].as_str().unwrap_or_default(),
            None => &preset,
        };
        let mut expression =
            Expression { name: name.to_owned(), is_binary: stated["isBinary"] == true, ..Expression::default() };
        for bind in items(&stated["binds"]) {
            self.reader.spend(builder.parts.len())?;
            let mesh = self.index(&bind["mesh"], builder.meshes.len());
            let owners = (0..builder.parts.len()).filter(|&part| Some(builder.parts[part].mesh.0) == mesh);
            self.bind_morphs(&mut expression, owners, bind, 100.0, builder);
        }
        for bind in items(&stated["materialValues"]) {
            self.reader.spend(builder.materials.len())?;
            let named = builder.materials.iter().position(|material| bind["materialName"] == material.name);
            let Some(material) = self.count_if_broken(named).map(MaterialId) else { continue };
            let (name, target) = (bind["propertyName"].as_str().unwrap_or_default(), &bind["targetValue"]);
            if let Some(&(property, ..)) = COLORS.iter().find(|it| it.1 == name) {
                bind_values(&mut expression, material, property, linear_color(target, [1.0; 4]), builder);
            } else if let Some(axes) = self.count_if_broken(name.strip_prefix("_MainTex_ST")) {
                let [width, height, left, bottom] = numbers(target, [1.0, 1.0, 0.0, 0.0]);
                let Layout { offset, scale, .. } = image_layout([left, bottom], [width, height]);
                let first = expression.material_targets.len();
                bind_layout(&mut expression, material, offset, scale, builder);
                // A suffix limits it to one axis.
                let left_out = ["_T", "_S"].iter().position(|&suffix| suffix == axes);
                expression.material_targets.extract_if(first.., |it| Some(it.1.component) == left_out).for_each(drop);
            }
        }
        Ok(expression)
    }

    /// `full` is the weight that stands for all of the morph.
    fn bind_morphs(
        &self,
        expression: &mut Expression,
        parts: impl Iterator<Item = usize>,
        bind: &Value,
        full: f32,
        builder: &Builder,
    ) {
        for part in parts {
            let target = self.index(&bind["index"], builder.meshes[builder.parts[part].mesh.0].morphs.len());
            let weight = number(&bind["weight"], full) / full;
            expression.morphs.extend(target.map(|target| (MorphId { part: PartId(part), target }, weight)));
        }
    }

    pub(super) fn gaze(&self, builder: &Builder) -> Option<Gaze> {
        let is_old = self.new.is_null();
        let stated =
            Some(if is_old { &self.old["firstPerson"] } else { &self.new["lookAt"] }).filter(|it| it.is_object())?;
        let uses_expressions = stated["type"] == "expression" || stated["lookAtTypeName"] == "BlendShape";
        let [prefix, most, output] =
            if is_old { ["lookAt", "xRange", "yRange"] } else { ["rangeMap", "inputMaxValue", "outputScale"] };
        let [inward, outward, down, up] =
            ["HorizontalInner", "HorizontalOuter", "VerticalDown", "VerticalUp"].map(|name| {
                let range = &stated[format!("{prefix}{name}")];
                let usual = if uses_expressions { 1.0 } else { 10.0 };
                GazeRange { most_degrees: number(&range[most], 90.0), output: number(&range[output], usual) }
            });
        let eye =
            |name: &str| builder.nodes.iter().position(|node| node.human_bone.as_deref() == Some(name)).map(NodeId);
        let eyes = ["leftEye", "rightEye"].map(|name| eye(name).filter(|_| !uses_expressions));
        (uses_expressions || eyes != [None; 2]).then_some(Gaze { eyes, inward, outward, down, up })
    }
}

/// A material that lacks the property is left alone, as the specification asks.
fn bind_values(
    expression: &mut Expression,
    id: MaterialId,
    property: MaterialProperty,
    target: Vec4,
    builder: &Builder,
) {
    let numbers = property.numbers().filter(|&number| builder.materials[id.0].number(number).is_some());
    expression.material_targets.extend(numbers.map(|number| (id, number, target[number.component])));
}

fn bind_layout(expression: &mut Expression, material: MaterialId, offset: Vec2, scale: Vec2, builder: &Builder) {
    for map in Map::ALL {
        for (property, target) in [(MaterialProperty::Offset(map), offset), (MaterialProperty::Scale(map), scale)] {
            bind_values(expression, material, property, target.extend(0.0).extend(0.0), builder);
        }
    }
}
