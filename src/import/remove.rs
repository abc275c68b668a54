//! Takes a node out of a model under construction.

use glam::{Affine3A, Vec3};

use super::builder::{Builder, is_joint};
use super::error::{Error, item, place};
use crate::model::{Influence, Mesh, MeshId, NodeId, Reframe, SkinId, Transform};

impl Builder {
    /// Removes a node and its channels. Later node ids shift down by one.
    ///
    /// Its children pass to its parent, with their rest transforms and keys restated so that they stay where they were,
    /// short of shear. The parts that it carried pass to its parent too and keep their place at rest. Its weights go to
    /// the nearest ancestor in the same skin, or else in any skin, or else to the parent. For the parts and weights of
    /// a node with no parent, the first other root stands in.
    ///
    /// Fails, changing nothing, if an id is out of range, the nodes form a cycle, or nothing can take those over.
    pub fn remove_node(&mut self, node: NodeId) -> Result<(), Error> {
        let gone = item(&self.nodes, node.0, "node")?.clone();
        let refuse = |cause: &str| Error::new(cause).at(place("node", node.0, &gone.name));
        self.check_references()?;
        let ancestors: Vec<NodeId> =
            std::iter::successors(gone.parent, |above| self.nodes[above.0].parent).take(self.nodes.len()).collect();
        if ancestors.len() == self.nodes.len() {
            return Err(refuse("its ancestors form a cycle"));
        }
        let lifted = |rest: Transform| Reframe::new(gone.rest, Transform::IDENTITY, rest);

        // Each node that could take over, nearest first, with the way into its space.
        let mut heirs: Vec<(NodeId, Affine3A)> = Vec::new();
        let mut above_from_gone = gone.rest.to_affine();
        for &above in &ancestors {
            heirs.push((above, above_from_gone));
            above_from_gone = self.nodes[above.0].rest.to_affine() * above_from_gone;
        }
        if heirs.is_empty() {
            let others = self.nodes.iter().enumerate().filter(|&(index, _)| index != node.0);
            let roots = others.filter(|(_, it)| it.parent.is_none_or(|parent| parent == node)).map(|(index, it)| {
                let rest = if it.parent.is_some() { lifted(it.rest).transform(it.rest) } else { it.rest };
                (NodeId(index), rest.to_affine().inverse() * above_from_gone)
            });
            heirs.extend(roots.filter(|(_, root_from_gone)| root_from_gone.is_finite()).take(1));
        }
        if let Some(&nearest) = heirs.first() {
            self.hand_over_parts(node, nearest);
            (0..self.skins.len()).for_each(|skin| self.hand_over_weights(SkinId(skin), node, &heirs));
        } else if self.parts.iter().any(|it| it.node == node) || is_joint(&self.skins, node) {
            return Err(refuse("no other node can take over its parts and weights"));
        }

        for clip in &mut self.clips {
            clip.channels.retain_mut(|channel| channel.node_mut().is_none_or(|own| *own != node));
            for channel in &mut clip.channels {
                if let Some(child) = channel.node().filter(|it| self.nodes[it.0].parent == Some(node)) {
                    *channel = lifted(self.nodes[child.0].rest).channel(channel, child);
                }
            }
        }
        for child in self.nodes.iter_mut().filter(|it| it.parent == Some(node)) {
            let reframe = lifted(child.rest);
            (child.parent, child.rest) = (gone.parent, reframe.transform(child.rest));
            if let Some(bind) = &mut child.stated_bind {
                **bind = reframe.transform(**bind);
            }
        }
        self.findings.iter_mut().for_each(|finding| _ = finding.place.node.take_if(|blamed| *blamed == node));
        let kept = self.nodes.iter_mut().map(|it| &mut it.kept).chain([&mut self.kept.root]);
        let heir = heirs.first().map_or(NodeId(usize::MAX), |(heir, _)| *heir);
        kept.flat_map(|kept| kept.nodes_mut()).filter(|it| **it == node).for_each(|it| *it = heir);
        self.avatar.retain_nodes(|own| own != node);
        self.nodes.remove(node.0);
        self.node_references().filter(|it| **it > node).for_each(|it| it.0 -= 1);
        Ok(())
    }

    fn hand_over_parts(&mut self, node: NodeId, (heir, heir_from_node): (NodeId, Affine3A)) {
        for index in 0..self.parts.len() {
            let part = &mut self.parts[index];
            if part.node != node {
                continue;
            }
            part.node = heir;
            let (mesh, skinned) = (&self.meshes[part.mesh.0], part.skin.is_some());
            let carried: Vec<bool> =
                (0..mesh.positions.len()).map(|vertex| !skinned || mesh.influences.of(vertex).is_empty()).collect();
            if heir_from_node != Affine3A::IDENTITY && carried.contains(&true) {
                let mesh = self.unshared_mesh(self.parts[index].mesh, |_, part| part == index);
                move_vertices(&mut self.meshes[mesh.0], &carried, heir_from_node);
            }
        }
    }

    fn hand_over_weights(&mut self, id: SkinId, node: NodeId, heirs: &[(NodeId, Affine3A)]) {
        while let Some(slot) = self.skins[id.0].joints.iter().position(|&joint| joint == node) {
            let own = &self.skins[id.0].joints;
            let Some(heir_slot) = heirs.iter().find_map(|(heir, _)| own.iter().position(|joint| joint == heir)) else {
                let skinned = heirs.iter().find(|(heir, _)| is_joint(&self.skins, *heir));
                let (&(heir, heir_from_node), skin) = (skinned.unwrap_or(&heirs[0]), &mut self.skins[id.0]);
                (skin.joints[slot], skin.joint_from_mesh[slot]) = (heir, heir_from_node * skin.joint_from_mesh[slot]);
                continue;
            };
            self.skins[id.0].joints.remove(slot);
            self.skins[id.0].joint_from_mesh.remove(slot);
            let renumber = |influence: &Influence| {
                let joint = if usize::from(influence.joint) == slot { heir_slot } else { influence.joint.into() };
                Influence { joint: (joint - usize::from(joint > slot)) as u16, ..*influence }
            };
            let mut meshes: Vec<MeshId> =
                self.parts.iter().filter(|it| it.skin == Some(id)).map(|it| it.mesh).collect();
            meshes.sort();
            meshes.dedup();
            for mesh in meshes {
                let mesh = self.unshared_mesh(mesh, |skin, _| skin == Some(id));
                let influences = &mut self.meshes[mesh.0].influences;
                let old = std::mem::take(influences);
                (0..old.vertex_count()).for_each(|vertex| influences.push(old.of(vertex).iter().map(renumber)));
            }
        }
    }

    /// Gives the parts that `chosen` picks, by skin and index, a copy of `mesh` if other parts use it too.
    fn unshared_mesh(&mut self, mesh: MeshId, chosen: impl Fn(Option<SkinId>, usize) -> bool) -> MeshId {
        let users = self.parts.iter_mut().enumerate().filter(|(_, part)| part.mesh == mesh);
        let (own, others): (Vec<_>, Vec<_>) = users.partition(|(index, part)| chosen(part.skin, *index));
        if others.is_empty() {
            return mesh;
        }
        let copy = MeshId(self.meshes.len());
        own.into_iter().for_each(|(_, part)| part.mesh = copy);
        self.meshes.push(self.meshes[mesh.0].clone());
        copy
    }
}

fn move_vertices(mesh: &mut Mesh, moved: &[bool], new_from_old: Affine3A) {
    let for_normals = Some(new_from_old.matrix3.inverse().transpose()).filter(|it| it.is_finite()).unwrap_or_default();
    let mirrors = new_from_old.matrix3.determinant() < 0.0;
    for delta in mesh.morphs.iter_mut().flat_map(|morph| &mut morph.deltas).filter(|it| moved[it.vertex as usize]) {
        // The normal will be brought back to unit length, and its delta must keep in proportion.
        let length = (for_normals * mesh.normals.get(delta.vertex as usize).map_or(Vec3::ZERO, |it| *it)).length();
        delta.position = new_from_old.transform_vector3(delta.position);
        delta.normal = for_normals * delta.normal / if length > 0.0 { length } else { 1.0 };
    }
    for vertex in (0..moved.len()).filter(|&vertex| moved[vertex]) {
        mesh.positions[vertex] = new_from_old.transform_point3(mesh.positions[vertex]);
        if let Some(normal) = mesh.normals.get_mut(vertex) {
            *normal = (for_normals * *normal).normalize_or_zero();
        }
        if let Some(tangent) = mesh.tangents.get_mut(vertex) {
            let direction = new_from_old.transform_vector3(tangent.truncate()).normalize_or_zero();
            *tangent = direction.extend(if mirrors { -tangent.w } else { tangent.w });
        }
    }
    if mirrors {
        let triangles = mesh.indices.as_chunks_mut::<3>().0.iter_mut();
        triangles.filter(|corners| corners.iter().all(|&it| moved[it as usize])).for_each(|corners| corners.swap(1, 2));
    }
}
